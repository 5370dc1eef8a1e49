// The status bar item, which shows the mode that the current file belongs to and its tokens.

import * as vscode from 'vscode';

import type { FileMode } from './protocol';
import type { Server } from './server';
import { setContext, tokens } from './ui';

/** Cursor movements within this time cause one update. */
const DEBOUNCE_MS = 100;

/** Asks the server for the mode at the cursor of `editor`. */
export async function modeAt(server: Server, editor: vscode.TextEditor | undefined): Promise<FileMode | null> {
  if (!editor) return null;
  const { line, character } = editor.selection.active;
  return server.request('roo-ls/modeAt', { uri: editor.document.uri.toString(), position: { line, character } });
}

export function showStatus(server: Server): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem('mode', vscode.StatusBarAlignment.Right, 101);
  item.name = 'Roo Mode';
  item.command = 'roo-ls.openPreview';

  let latest: NodeJS.Timeout | undefined;
  const update = () => {
    clearTimeout(latest);
    const own = (latest = setTimeout(() => {
      const show = (found: FileMode | null) => {
        if (own === latest) draw(item, found);
      };
      modeAt(server, vscode.window.activeTextEditor).then(show, () => {
        show(null);
      });
    }, DEBOUNCE_MS));
  };
  return [
    vscode.Disposable.from(item),
    server.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    // The mode depends on the cursor only in a modes file, where the item is visible already.
    vscode.window.onDidChangeTextEditorSelection(() => {
      if (item.text) update();
    }),
  ];
}

function draw(item: vscode.StatusBarItem, found: FileMode | null): void {
  setContext('fileHasMode', found !== null);
  if (!found) {
    item.text = '';
    item.hide();
    return;
  }
  const who = found.mode === null ? 'The files that every mode gets are' : `The instructions of ${found.mode} are`;
  item.text = `$(hubot) ${found.mode ?? 'All modes'} · ${tokens(found.tokens)}`;
  item.tooltip = `${who} an estimated ${tokens(found.tokens)}. Click to preview the instructions.`;
  item.show();
}
