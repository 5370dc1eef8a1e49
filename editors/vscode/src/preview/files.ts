// The read-only file system for `roo-preview:` URIs. Each workspace folder has a file `<slug>.md` for each mode.

import path from 'node:path';

import * as vscode from 'vscode';

import { PREVIEW_SCHEME } from '../protocol';
import type { Server } from '../server';

interface Version {
  text: string;
  /** VS Code reads a file again only if this has increased. */
  mtime: number;
}

class PreviewFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  private readonly versions = new Map<string, Version>();
  readonly onDidChangeFile = this.changed.event;

  constructor(private readonly server: Server) {}

  refresh(uri: vscode.Uri): void {
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  forget(uri: vscode.Uri): void {
    this.versions.delete(uri.toString());
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    if (!uri.path.endsWith('.md')) return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    const { text, mtime } = await this.fetch(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: Buffer.byteLength(text) };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from((await this.fetch(uri)).text);
  }

  /** Lists the previews of a folder, so that the breadcrumbs of one preview lead to the others. */
  async readDirectory(uri: vscode.Uri): Promise<[string, vscode.FileType][]> {
    const folder = uri.with({ scheme: 'file' }).toString();
    const listing = await this.server.quietly(this.server.request('roo-ls/modes', { uri: folder }));
    const files = (listing?.modes ?? []).map((mode) => path.posix.parse(vscode.Uri.parse(mode.preview).path));
    return files.filter((file) => file.dir === uri.path).map((file) => [file.base, vscode.FileType.File]);
  }

  /** Does nothing, because the server reports changes to every preview that has been read. */
  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;

  private async fetch(uri: vscode.Uri): Promise<Version> {
    const key = uri.toString();
    const content = await this.server.request('workspace/textDocumentContent', { uri: key }).catch(() => {
      throw vscode.FileSystemError.FileNotFound(uri);
    });
    const last = this.versions.get(key);
    if (last?.text === content.text) return last;
    const version = { text: content.text, mtime: Math.max(Date.now(), (last?.mtime ?? 0) + 1) };
    this.versions.set(key, version);
    return version;
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

export function providePreviews(server: Server): vscode.Disposable[] {
  const files = new PreviewFiles(server);
  const isReadonly = new vscode.MarkdownString('This is a preview. Follow the link in a heading to edit its source.');
  return [
    vscode.workspace.registerFileSystemProvider(PREVIEW_SCHEME, files, { isCaseSensitive: true, isReadonly }),
    server.onDidChangePreview(files.refresh.bind(files)),
    // A server that has just started does not know which previews are open.
    server.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === PREVIEW_SCHEME) files.refresh(uri);
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      files.forget(uri);
    }),
  ];
}
