// Makes Zoo or Roo work in the right folder. They use that of the active editor, or else the first.

import { setTimeout as sleep } from 'node:timers/promises';

import * as vscode from 'vscode';

import type { Product } from './api';

/** They keep a folder's modes for ten seconds, and turn a mode that is not among those into `architect`. */
const MODES_CACHE_MS = 11_000;

function activeFolder(): vscode.WorkspaceFolder | undefined {
  const file = vscode.window.activeTextEditor?.document.uri;
  return (file && vscode.workspace.getWorkspaceFolder(file)) ?? vscode.workspace.workspaceFolders?.[0];
}

export class ActiveFolder implements vscode.Disposable {
  private current = activeFolder();
  private changedAt = 0;
  private readonly subscription = vscode.window.onDidChangeActiveTextEditor(this.update.bind(this));

  dispose(): void {
    this.subscription.dispose();
  }

  /** Shows `file`, which is in `folder`, if another folder is active. Then waits until the product has caught up. */
  async switchTo(product: Product, folder: string, file: string, isCancelled: () => boolean): Promise<void> {
    const uri = vscode.Uri.parse(folder);
    const wanted = vscode.workspace.workspaceFolders?.find((known) => known.uri.fsPath === uri.fsPath);
    if (!wanted) throw new Error(`${product.name} works only in a workspace folder; add ${uri.fsPath} as one`);
    if (vscode.workspace.getConfiguration(product.section).get('workspace.rootResolution') === 'firstFolder') {
      if (wanted.index === 0) return;
      throw new Error(`${product.name} is set to work in the first folder; make ${wanted.name} the first`);
    }
    if (activeFolder()?.index !== wanted.index) await vscode.window.showTextDocument(vscode.Uri.parse(file));
    this.update();
    while (Date.now() < this.changedAt + MODES_CACHE_MS && !isCancelled()) await sleep(200);
    if (activeFolder()?.index !== wanted.index) {
      throw new Error(`${product.name} works in the folder of the active editor; show a file of ${wanted.name}`);
    }
  }

  private update(): void {
    const now = activeFolder();
    if (now?.uri.fsPath !== this.current?.uri.fsPath) this.changedAt = Date.now();
    this.current = now;
  }
}
