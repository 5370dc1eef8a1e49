// The Modes view, which lists each mode with its rules, skills, commands and servers, and the files that Roo skips.

import * as vscode from 'vscode';

import type { Folder, Inspection, SkippedFile, Mode, Source } from '../protocol';
import type { Server } from '../server';
import { Row, Tree, branch, byFolder, icon } from '../tree';
import type { FolderRows } from '../tree';
import { fileIn, openCommand, tokens, tooltip } from '../ui';

/** A row can be coloured only by decorating its URI. A separate scheme keeps the colour out of the explorer. */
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
  const inspection = (await server.quietly(server.request('roo-ls/inspect', { uri: folder, mode }))) as
    Inspection | undefined;
  const rules = rows.length > 0 ? rows : [new Row(folder, '', { description: 'No rules yet' })];
  return [...rules, ...(inspection ? groupRows(folder, mode, inspection, skipped) : [])];
}

/** Builds a collapsed group for each kind of item. `listed` are the skipped files that already have a row. */
function groupRows(folder: string, mode: string, inspection: Inspection, listed: SkippedFile[]): Row[] {
  const row = (symbol: string, name: string, path: string, about: string | null) =>
    new Row(folder, name, {
      description: about?.replace(/\s+/g, ' '),
      tooltip: tooltip(name, about, path),
      iconPath: icon(symbol),
      command: openCommand(fileIn(folder, path)),
    });
  const unused = inspection.skipped
    .filter(({ path }) => !listed.some((file) => file.path === path))
    .map(({ path, reason }) => skippedRow(folder, { name: path, path, reason, uri: fileIn(folder, path) }));
  const kinds: [string, Row[]][] = [
    ['Skills', inspection.skills.map((at) => row('mortar-board', at.name, at.path, at.description))],
    ['Commands', inspection.commands.map((at) => row('terminal', `/${at.name}`, at.path, at.description))],
    ['MCP Servers', inspection.mcpServers.map((at) => row('server', at.name, at.path, at.launch))],
    ['Not Loaded', unused],
  ];
  const collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
  const group = ([label, rows]: [string, Row[]]) =>
    branch(folder, label, rows, { id: `${folder} ${mode} ${label}`, description: `${rows.length}`, collapsibleState });
  return kinds.filter(([, rows]) => rows.length > 0).map(group);
}

function sourceRow(folder: string, source: Source): Row {
  const share = `${tokens(source.tokens)} · ${source.percent}%`;
  return new Row(folder, source.name, {
    description: `${share} · ${source.path.replace(/\/[^/]*$/, '')}`,
    tooltip: tooltip(source.path, `An estimated ${tokens(source.tokens)}, ${source.percent}% of the instructions`),
    resourceUri: vscode.Uri.parse(source.location.uri),
    iconPath: vscode.ThemeIcon.File,
    command: openCommand(source.location),
  });
}

function skippedRow(folder: string, file: SkippedFile): Row {
  return new Row(folder, file.name, {
    description: `skipped: ${file.reason}`,
    tooltip: tooltip(file.path, `Not sent, because ${file.reason}`),
    resourceUri: vscode.Uri.parse(file.uri).with({ scheme: SKIPPED_SCHEME }),
    iconPath: icon('circle-slash', GREY),
    command: openCommand(file.uri),
  });
}

function refusedRow(folder: string, file: SkippedFile): Row {
  return new Row(folder, file.name, {
    description: file.reason,
    tooltip: tooltip(file.path, file.reason),
    iconPath: icon('error', 'list.errorForeground'),
    command: openCommand(file.uri),
  });
}
