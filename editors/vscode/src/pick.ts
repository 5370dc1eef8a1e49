// The pickers that several commands share. Each returns `undefined` if the user cancels.

import * as vscode from 'vscode';

import type { Folder, Mode } from './protocol';
import type { Server } from './server';
import { Row } from './tree';
import { titleIn, tokens } from './ui';

/** Asks for a workspace folder and returns its URI. Only folders that pass `suits` are offered, unless none does. */
export async function pickFolder(
  server: Server,
  suits: (folder: Folder) => boolean,
  first?: string,
): Promise<string | undefined> {
  const all = await server.request('roo-ls/folders', {});
  const folders = all.some(suits) ? all.filter(suits) : all;
  if (folders.length === 0) throw new Error('open a folder first');
  if (folders.length === 1) return folders[0]?.uri;
  const items = folders.map(({ name, uri }) => ({ label: name, description: vscode.Uri.parse(uri).fsPath, uri }));
  items.sort((a, b) => Number(b.uri === first) - Number(a.uri === first));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which folder?' }))?.uri;
}

/** Returns a URI in the current folder, taken from the clicked row, the active file, or the user's choice. */
export async function folderFor(server: Server, origin: unknown): Promise<string | undefined> {
  if (origin instanceof Row) return origin.folder;
  // A preview, or a file's version in git, has the path of a file in the folder but another scheme.
  const active = vscode.window.activeTextEditor?.document.uri.with({ scheme: 'file', query: '' });
  if (active && vscode.workspace.getWorkspaceFolder(active)) return active.toString();
  return pickFolder(server, (folder) => folder.isConfigured);
}

/** Asks in which folder to create files, if there are several. The current one is listed first. */
export async function pickTargetFolder(server: Server, origin: unknown): Promise<string | undefined> {
  // A button in the view's title receives whichever row has the focus, so only a folder's own row is a choice.
  if (origin instanceof Row && origin.contextValue === 'folder') return origin.folder;
  const active = vscode.window.activeTextEditor?.document.uri;
  const current = origin instanceof Row ? vscode.Uri.parse(origin.folder) : active;
  const first = current && vscode.workspace.getWorkspaceFolder(current)?.uri.toString();
  return pickFolder(server, () => true, first);
}

export async function pickModeOrAll(server: Server, uri: string, title: string, placeHolder: string) {
  const { modes } = await server.request('roo-ls/modes', { uri });
  const items = [{ label: 'All modes', mode: undefined }, ...modes.map(modeItem)];
  return vscode.window.showQuickPick(items, { title, placeHolder, ignoreFocusOut: true });
}

function modeItem(mode: Mode): vscode.QuickPickItem & { mode: Mode } {
  return { label: mode.slug, description: `${tokens(mode.tokens)} · ${mode.origin}`, mode };
}

export async function pickMode(modes: Mode[], placeHolder: string): Promise<Mode | undefined> {
  // There are always built-in modes, so the list is empty only if the user cancelled the choice of a folder.
  if (modes.length === 0) return undefined;
  return (await vscode.window.showQuickPick(modes.map(modeItem), { placeHolder }))?.mode;
}

/** Asks for an expert. If the folder of `uri` defines none, this offers to add the team instead. */
export async function pickExpert(server: Server, uri: string, title: string): Promise<string | undefined> {
  const experts = await server.request('roo-ls/experts', { uri });
  if (experts.length === 0) {
    const lack = `${titleIn(uri, 'No expert is defined')}. Add the team, or list modes under "experts" in .roo/roo-ls.yaml.`;
    const choice = await vscode.window.showWarningMessage(lack, 'Add the Team');
    if (choice) await vscode.commands.executeCommand('roo-ls.initTeam', uri);
    return undefined;
  }
  const items = experts.map(({ slug, whenToUse }) => ({ label: slug, detail: whenToUse ?? undefined }));
  const options = { title, placeHolder: 'Which expert?', matchOnDetail: true, ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, options))?.label;
}
