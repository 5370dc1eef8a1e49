// After the rename of a mode: its previews follow, and there is a way back that does not depend on Undo.

import * as vscode from 'vscode';

import type { Rename } from '../protocol';
import type { Server } from '../server';
import { showingErrors } from '../ui';

export function followRenames(server: Server): vscode.Disposable {
  return server.onDidRename(
    showingErrors(async (rename: Rename) => {
      await replacePreviews(rename);
      await (rename.isUndo ? offerSaving(rename) : offerWayBack(server, rename));
    }),
  );
}

async function replacePreviews({ previews }: Rename): Promise<void> {
  const targets = new Map(previews.map(({ uri, target }) => [vscode.Uri.parse(uri).toString(), target]));
  const targetOf = ({ input }: vscode.Tab) => input instanceof vscode.TabInputText && targets.get(input.uri.toString());
  const outdated = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(targetOf);
  for (const tab of outdated()) {
    const options = { viewColumn: tab.group.viewColumn, preserveFocus: true, preview: false };
    await vscode.window.showTextDocument(vscode.Uri.parse(targetOf(tab) as string), options);
  }
  await vscode.window.tabGroups.close(outdated(), true);
}

/** Undo moves the folders back on disk, and takes the text back only in the editor. */
async function offerSaving({ to }: Rename): Promise<void> {
  const unsaved = () => vscode.workspace.textDocuments.filter((document) => document.isDirty && !document.isUntitled);
  if (unsaved().length === 0) return;
  const warning = `The mode is ${to} again, but Roo reads the disk, and finds its rules only once all is saved.`;
  if (!(await vscode.window.showWarningMessage(warning, 'Save All'))) return;
  // `saveAll` would pass over the files that have no tab yet.
  await Promise.all(unsaved().map(async (document) => document.save()));
}

async function offerWayBack(server: Server, { folder, from, to }: Rename): Promise<void> {
  const warning = `Renamed ${from} to ${to}. Undo stops halfway if one of its files, such as the queue, changes meanwhile.`;
  if (!(await vscode.window.showInformationMessage(warning, 'Rename Back'))) return;
  const place = (await server.request('roo-ls/modes', { uri: folder })).modes.find(({ slug }) => slug === to)?.location;
  const at = place && { textDocument: { uri: place.uri }, position: place.range.start };
  const edit = at && (await server.request('textDocument/rename', { ...at, newName: from }));
  if (!edit) throw new Error(`there is no mode \`${to}\` any more`);
  const converted = await (await server.converter()).asWorkspaceEdit(edit);
  if (!(await vscode.workspace.applyEdit(converted, { isRefactoring: true }))) throw new Error(`cannot rename \`${to}\``);
}
