// Starts and stops the language server, and sends all requests to it.

import * as vscode from 'vscode';
import { LanguageClient, State } from 'vscode-languageclient/node';
import type { DynamicFeature, LanguageClientOptions, StaticFeature } from 'vscode-languageclient/node';

import { findProgram, versionOf } from './program';
import { PREVIEW_SCHEME } from './protocol';
import type { Rename, Requests } from './protocol';
import { affectsPreviews, previewOptions } from './settings';
import { messageOf, withoutLinks, setContext } from './ui';

/** Changes within this time are combined into one redraw of the views. */
const DEBOUNCE_MS = 100;

class Client extends LanguageClient {
  /** Skips the library's provider of virtual documents, because previews come from our own file system provider. */
  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    const method = 'registrationType' in feature ? feature.registrationType.method : undefined;
    if (method !== 'workspace/textDocumentContent') super.registerFeature(feature);
  }
}

export class Server {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly previewChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly renamed = new vscode.EventEmitter<Rename>();
  private readonly output = vscode.window.createOutputChannel('roo-ls', { log: true });
  private readonly interceptors = new Map<string, (argument: never) => Promise<unknown>>();
  /** The client of the last start. Each start waits for the previous one, and requests wait for the last. */
  private client = Promise.resolve<Client | undefined>(undefined);
  private debounce?: NodeJS.Timeout;

  /** Fires when any reply may have changed, because a folder was checked again or the server started or stopped. */
  readonly onDidChange = this.changed.event;
  readonly onDidChangePreview = this.previewChanged.event;
  readonly onDidRename = this.renamed.event;
  /** The program that was last started. */
  program = '';

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.changed,
      this.previewChanged,
      this.renamed,
      vscode.extensions.onDidChange(() => this.quietly(this.announceSettings())),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('roo-ls.poll')) void this.restart();
        else if (event.affectsConfiguration('roo-ls.path')) this.restartIfProgramChanged();
        if (affectsPreviews(event)) void this.quietly(this.announceSettings());
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(this.restartIfProgramChanged.bind(this)),
      // The server sends no notification when it drops a folder, which it also does when an outside file is closed.
      vscode.workspace.onDidChangeWorkspaceFolders(this.announceChange.bind(this)),
      vscode.workspace.onDidCloseTextDocument(this.announceChange.bind(this)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        const hasBecomeClean = contentChanges.length === 0 && !document.isDirty && document.uri.scheme === 'file';
        if (hasBecomeClean) void this.quietly(this.announceClean(document));
      }),
    );
  }

  async restart(): Promise<void> {
    const program = (this.program = findProgram(this.context));
    this.client = this.stop().then(() => this.start(program));
    await this.client;
  }

  async shutDown(): Promise<void> {
    await this.stop();
    clearTimeout(this.debounce);
    this.output.dispose();
  }

  showOutput(): void {
    this.output.show();
  }

  log(text: string): void {
    if (text !== '') this.output.info(text);
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Parameters<Requests[Method]>[0],
  ): Promise<ReturnType<Requests[Method]>> {
    return (await this.running()).sendRequest(method, params);
  }

  /** Logs a failure to the output channel instead of throwing. Use it for work that the user did not ask for. */
  async quietly<T>(work: Promise<T>): Promise<T | undefined> {
    return work.catch((error: unknown) => {
      this.output.warn(messageOf(error));
      return undefined;
    });
  }

  execute(command: string, argument: unknown): Promise<unknown> {
    return this.request('workspace/executeCommand', { command, arguments: [argument] });
  }

  /** Runs `handler` instead of a server command that a code lens or a code action carries. */
  intercept(command: string, handler: (argument: never) => Promise<unknown>): void {
    this.interceptors.set(command, handler);
  }

  /** Returns the converter from the protocol's types to those of VS Code. */
  async converter(): Promise<Client['protocol2CodeConverter']> {
    return (await this.running()).protocol2CodeConverter;
  }

  private async running(): Promise<Client> {
    const client = await this.client;
    if (!client || client.state === State.Stopped) throw new Error('the roo-ls server is not running');
    return client;
  }

  private restartIfProgramChanged(): void {
    if (findProgram(this.context) !== this.program) void this.restart();
  }

  private async stop(): Promise<void> {
    const client = await this.client;
    if (client?.needsStop()) await this.quietly(client.dispose());
  }

  private async start(program: string): Promise<Client | undefined> {
    // Windows looks for a bare name in the current folder first, so that must not be the workspace.
    const cwd = this.context.extensionPath;
    setContext('server', 'starting');
    try {
      this.output.info(`Starting ${await versionOf(program, cwd)} from ${program}`);
      const client = new Client('roo-ls', { command: program, args: ['--stdio'], options: { cwd } }, this.options());
      client.onNotification('roo-ls/didChange', this.announceChange.bind(this));
      client.onNotification('roo-ls/didRename', this.renamed.fire.bind(this.renamed));
      client.onRequest('workspace/textDocumentContent/refresh', ({ uri }: { uri: string }) => {
        this.previewChanged.fire(vscode.Uri.parse(uri));
      });
      // The library restarts a crashed server by itself, a few times.
      client.onDidChangeState(({ newState }) => {
        this.announceState(newState);
      });
      await client.start();
      return client;
    } catch (error) {
      this.announceState(State.Stopped);
      void this.reportFailure(messageOf(error));
      return undefined;
    }
  }

  private options(): LanguageClientOptions {
    return {
      // The server needs every file, because a task can be enqueued from any of them.
      documentSelector: [{ scheme: 'file' }, { scheme: PREVIEW_SCHEME }],
      outputChannel: this.output,
      initializationOptions: () => ({
        interactive: true,
        notifyChanges: true,
        opensStoredFiles: true,
        poll: vscode.workspace.getConfiguration('roo-ls').get('poll'),
        preview: previewOptions(this.context),
      }),
      middleware: {
        workspace: { configuration: ({ items }) => items.map(() => ({ preview: previewOptions(this.context) })) },
        executeCommand: (command, parameters, next): unknown => {
          const handler = this.interceptors.get(command);
          return handler ? handler(parameters[0] as never) : next(command, parameters);
        },
      },
    };
  }

  /** Tells the server that the settings have changed. It then requests them. */
  private async announceSettings(): Promise<void> {
    await (await this.running()).sendNotification('workspace/didChangeConfiguration', { settings: null });
  }

  /**
   * Tells the server that a document has no unsaved changes. When an edited file is moved, VS Code keeps a clean
   * document at the old path, which the server would otherwise count as a new file.
   */
  private async announceClean({ uri }: vscode.TextDocument): Promise<void> {
    await (await this.running()).sendNotification('textDocument/didSave', { textDocument: { uri: uri.toString() } });
  }

  private announceState(state: State): void {
    setContext('server', state === State.Running ? 'running' : state === State.Starting ? 'starting' : 'failed');
    this.announceChange();
  }

  private announceChange(): void {
    this.debounce ??= setTimeout(() => {
      this.debounce = undefined;
      this.changed.fire();
    }, DEBOUNCE_MS);
  }

  private async reportFailure(cause: string): Promise<void> {
    const advice = 'The setting roo-ls.path names the program; empty means the bundled one.';
    const message = `roo-ls cannot start: ${cause}. ${advice}`;
    this.output.error(message);
    if (await vscode.window.showErrorMessage(withoutLinks(message), 'Open Settings')) {
      await vscode.commands.executeCommand('workbench.action.openSettings', 'roo-ls.path');
    }
  }
}
