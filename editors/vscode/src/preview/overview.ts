// The Overview, a webview that shows the page of `roo-ls inspect` and keeps it current. Its script is in `media/`.

import * as vscode from 'vscode';

import type { Server } from '../server';
import { fileIn, messageOf, open, showingErrors, sentence, titleIn } from '../ui';

/** The page has loaded, or the user has clicked on a source. */
type Message = { kind: 'ready' } | { kind: 'open'; path: string; line: number };

export class Overview implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  private panel?: vscode.WebviewPanel;
  private subject = { uri: '', mode: undefined as string | undefined };
  private updates = 0;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.subscriptions = vscode.Disposable.from(
      server.onDidChange(this.update.bind(this)),
      server.onDidRename(({ folder, from, to }) => {
        if (this.panel && this.subject.uri === folder && this.subject.mode === from) this.setSubject(folder, to);
        return this.update();
      }),
    );
  }

  /** `uri` is a workspace folder or a file in it. Without `mode`, all modes are shown. */
  async show(uri: string, mode?: string): Promise<void> {
    const folders = (await this.server.request('roo-ls/folders', {})).map((folder) => folder.uri);
    const holds = (folder: string) => `${vscode.Uri.parse(uri).path}/`.startsWith(`${vscode.Uri.parse(folder).path}/`);
    const [innermost = uri] = folders.filter(holds).sort((a, b) => b.length - a.length);
    this.panel?.reveal();
    this.panel ??= this.create();
    this.setSubject(innermost, mode);
    await this.update();
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.panel?.dispose();
  }

  private setSubject(uri: string, mode?: string): void {
    this.subject = { uri, mode };
    if (this.panel) this.panel.title = titleIn(uri, mode === undefined ? 'Overview' : `Overview of ${mode}`);
  }

  private create(): vscode.WebviewPanel {
    const media = vscode.Uri.joinPath(this.extension, 'media');
    const column = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const options = { enableScripts: true, enableFindWidget: true, retainContextWhenHidden: true };
    const panel = vscode.window.createWebviewPanel('roo-ls.overview', 'Overview', column, {
      ...options,
      localResourceRoots: [media],
    });
    const { webview } = panel;
    const source = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
    const policy = `default-src 'none'; style-src 'unsafe-inline' ${webview.cspSource}; script-src ${webview.cspSource}`;
    webview.html = `<!DOCTYPE html><html lang="en"><head><meta http-equiv="Content-Security-Policy" content="${policy}">
      <style id="own"></style><link rel="stylesheet" href="${source('overview.css')}">
      <script type="module" src="${source('overview.js')}"></script></head><body></body></html>`;
    webview.onDidReceiveMessage(showingErrors(this.receive.bind(this)));
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private async receive(message: Message): Promise<void> {
    if (message.kind === 'ready') return this.update();
    const start = { line: Math.max(message.line - 1, 0), character: 0 };
    const { One, Two } = vscode.ViewColumn;
    const place = { uri: fileIn(this.subject.uri, message.path), range: { start, end: start } };
    await open(place, this.panel?.viewColumn === One ? Two : One);
  }

  private async update(): Promise<void> {
    if (!this.panel) return;
    const own = ++this.updates;
    const page = await this.server
      .request('roo-ls/inspect', { ...this.subject, html: true })
      .catch((error: unknown) => ({ problem: sentence(messageOf(error)) }));
    if (own === this.updates) await (this.panel as vscode.WebviewPanel | undefined)?.webview.postMessage(page);
  }
}
