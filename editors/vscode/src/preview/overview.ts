// The Overview, a webview that shows the page of `roo-ls inspect` and keeps it current. Its script is in `media/`.

import * as vscode from 'vscode';

import type { Server } from '../server';
import { fileIn, messageOf, open, showingErrors, sentence, titleIn } from '../ui';

/** The page has loaded, or the user has clicked on a source. */
type Message = { kind: 'ready' } | { kind: 'open'; path: string; line: number };

/** What the Overview shows. The page stores it, so that it can be restored after a reload of the window. */
interface Subject {
  uri: string;
  mode?: string;
}

const VIEW_TYPE = 'roo-ls.overview';

export class Overview implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  private panel?: vscode.WebviewPanel;
  private subject: Subject = { uri: '' };
  private updates = 0;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.subscriptions = vscode.Disposable.from(
      server.onDidChange(this.update.bind(this)),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, { deserializeWebviewPanel: this.restore.bind(this) }),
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
    if (!this.panel) this.create();
    this.setSubject(innermost, mode);
    await this.update();
  }

  dispose(): void {
    // The panel stays open, so that VS Code restores it after a reload.
    this.subscriptions.dispose();
  }

  private setSubject(uri: string, mode?: string): void {
    this.subject = { uri, mode };
    if (this.panel) this.panel.title = titleIn(uri, mode === undefined ? 'Overview' : `Overview of ${mode}`);
  }

  private create(): void {
    const column = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const options = { enableFindWidget: true, retainContextWhenHidden: true };
    this.attach(vscode.window.createWebviewPanel(VIEW_TYPE, 'Overview', column, options));
  }

  /** VS Code restores a hidden tab only when it is shown, and the user may have opened another Overview by then. */
  private restore(panel: vscode.WebviewPanel, state?: { subject?: Subject }): Promise<void> {
    if (state?.subject) {
      this.panel?.dispose();
      this.attach(panel);
      this.setSubject(state.subject.uri, state.subject.mode);
    } else {
      panel.dispose();
    }
    // The page loads only after this has returned, and then asks for its content.
    return Promise.resolve();
  }

  private attach(panel: vscode.WebviewPanel): void {
    const media = vscode.Uri.joinPath(this.extension, 'media');
    const { webview } = panel;
    webview.options = { enableScripts: true, localResourceRoots: [media] };
    const source = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
    const own = webview.cspSource;
    const policy = `default-src 'none'; style-src 'unsafe-inline' ${own}; script-src ${own}`;
    webview.html = `<!DOCTYPE html><html lang="en"><head><meta http-equiv="Content-Security-Policy" content="${policy}">
      <style id="own"></style><link rel="stylesheet" href="${source('overview.css')}">
      <script type="module" src="${source('overview.js')}"></script></head><body></body></html>`;
    webview.onDidReceiveMessage(showingErrors(this.receive.bind(this)));
    panel.onDidDispose(() => {
      if (this.panel === panel) this.panel = undefined;
    });
    this.panel = panel;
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
    if (own !== this.updates) return;
    await (this.panel as vscode.WebviewPanel | undefined)?.webview.postMessage({ ...page, subject: this.subject });
  }
}
