// The Modes view: each mode, the files that it loads, and those that it does not.

import * as vscode from 'vscode';

import type { Folder, LeftOut, Mode, Source } from '../protocol';
import type { Server } from '../server';
import { Row, Tree, byFolder, icon } from '../tree';
import type { FolderRows } from '../tree';
import { opening, tokens, tooltip } from '../ui';

/** A row can be coloured only through a decoration of its URI. This scheme keeps the grey out of the explorer. */
const SKIPPED_SCHEME = 'roo-skipped';
const GREY = 'list.deemphasizedForeground';
const ORIGIN_ICONS = { project: 'hubot', global: 'home', 'built-in': 'package' };

export class ModeRow extends Row {
  constructor(
    server: Server,
    folder: string,
    readonly mode: Mode,
  ) {
    const groups = mode.groups.join(', ') || 'no groups';
    const facts = [
      `Tools: ${groups}`,
      mode.fileRegex && `Edits only: ${mode.fileRegex}`,
      `From: ${mode.path ?? 'Roo itself'}`,
    ];
    super(folder, mode.slug, {
      id: `${folder} ${mode.slug}`,
      description: `${tokens(mode.tokens)} · ${mode.origin} · ${groups}`,
      tooltip: tooltip(mode.name, mode.whenToUse, ...facts, `Instructions: an estimated ${tokens(mode.tokens)}`),
      iconPath: icon(ORIGIN_ICONS[mode.origin]),
      contextValue: mode.location ? 'mode defined' : 'mode',
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
      loadChildren: async () => (await server.quietly(fileRows(server, folder, mode.slug))) ?? [],
    });
  }
}

export function showModes(server: Server): vscode.Disposable[] {
  const roots = async () => {
    const folders = (await server.request('roo-ls/folders', {})).filter((folder) => folder.isConfigured);
    return byFolder(await Promise.all(folders.map((folder) => modeRows(server, folder))));
  };
  const tree = new Tree(async () => (await server.quietly(roots())) ?? []);
  const greyed = new vscode.FileDecoration(undefined, undefined, new vscode.ThemeColor(GREY));
  return [
    vscode.window.createTreeView('roo-ls.modes', { treeDataProvider: tree, showCollapseAll: true }),
    server.onDidChange(tree.refresh.bind(tree)),
    vscode.window.registerFileDecorationProvider({
      provideFileDecoration: (uri) => (uri.scheme === SKIPPED_SCHEME ? greyed : null),
    }),
  ];
}

async function modeRows(server: Server, folder: Folder): Promise<FolderRows> {
  const { uri } = folder;
  const { modes, refused } = await server.request('roo-ls/modes', { uri });
  const rows = [
    ...refused.map((file) => refusedRow(uri, file)),
    ...modes.map((mode) => new ModeRow(server, uri, mode)),
  ];
  return { folder, rows, actions: 'folder' };
}

async function fileRows(server: Server, folder: string, mode: string): Promise<Row[]> {
  const { sources, skipped } = await server.request('roo-ls/sources', { uri: folder, mode });
  const rows = [...sources.map((file) => sourceRow(folder, file)), ...skipped.map((file) => skippedRow(folder, file))];
  return rows.length > 0 ? rows : [new Row(folder, '', { description: 'No rules yet' })];
}

function sourceRow(folder: string, source: Source): Row {
  const share = `${tokens(source.tokens)} · ${source.percent}%`;
  return new Row(folder, source.name, {
    description: `${share} · ${source.path.replace(/\/[^/]*$/, '')}`,
    tooltip: tooltip(source.path, `An estimated ${tokens(source.tokens)}, ${source.percent}% of the instructions`),
    resourceUri: vscode.Uri.parse(source.location.uri),
    iconPath: vscode.ThemeIcon.File,
    command: opening(source.location),
  });
}

function skippedRow(folder: string, file: LeftOut): Row {
  return new Row(folder, file.name, {
    description: `skipped: ${file.reason}`,
    tooltip: tooltip(file.path, `Not sent, because ${file.reason}`),
    resourceUri: vscode.Uri.parse(file.uri).with({ scheme: SKIPPED_SCHEME }),
    iconPath: icon('circle-slash', GREY),
    command: opening(file.uri),
  });
}

function refusedRow(folder: string, file: LeftOut): Row {
  return new Row(folder, file.name, {
    description: file.reason,
    tooltip: tooltip(file.path, file.reason),
    iconPath: icon('error', 'list.errorForeground'),
    command: opening(file.uri),
  });
}
