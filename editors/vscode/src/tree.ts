// A tree view whose rows know their own children.

import * as vscode from 'vscode';

import type { Folder } from './protocol';

export class Row extends vscode.TreeItem {
  children?: Row[];
  /** Loads the children when the row is first expanded. */
  loadChildren?: () => Promise<Row[]>;

  /** `folder` is the URI of the workspace folder that the row belongs to. */
  constructor(
    readonly folder: string,
    label: string,
    details: Partial<Row>,
  ) {
    super(label);
    Object.assign(this, details);
  }
}

export function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color === undefined ? undefined : new vscode.ThemeColor(color));
}

/** Builds an expanded row. Its `id` lets the view remember whether the user has collapsed it. */
export function branch(folder: string, label: string, children: Row[], details: Partial<Row> = {}): Row {
  const collapsibleState = vscode.TreeItemCollapsibleState.Expanded;
  return new Row(folder, label, { id: `${folder} ${label}`, collapsibleState, children, ...details });
}

export interface FolderRows {
  folder: Folder;
  rows: Row[];
  /** The folder's own `contextValue`. */
  actions: string;
}

/** Groups the rows under one row for each folder, unless the workspace has only one folder. */
export function byFolder(folders: FolderRows[]): Row[] {
  if (folders.length < 2 && (vscode.workspace.workspaceFolders ?? []).length < 2) return folders[0]?.rows ?? [];
  return folders.map(({ folder, rows, actions }) =>
    branch(folder.uri, folder.name, rows, { id: folder.uri, iconPath: icon('root-folder'), contextValue: actions }),
  );
}

/**
 * Redraws only when something visible has changed. Most changes are keystrokes that concern no row, and a click that
 * comes during a redraw reaches its command without the row.
 */
export class Tree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  /** Unset until the view has been shown. */
  private drawn?: Promise<Row[]>;
  private refreshes = 0;
  readonly onDidChangeTreeData = this.changed.event;

  constructor(private readonly loadRoots: () => Promise<Row[]>) {}

  async refresh(): Promise<void> {
    if (!this.drawn) return;
    const own = ++this.refreshes;
    const [before, after] = await Promise.all([this.drawn, this.loadRoots()]);
    await loadExpanded(before, after);
    if (own !== this.refreshes || serialize(before) === serialize(after)) return;
    this.drawn = Promise.resolve(after);
    this.changed.fire(undefined);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  async getChildren(row?: Row): Promise<Row[] | undefined> {
    return row ? childrenOf(row) : (this.drawn ??= this.loadRoots());
  }
}

/** Serializes rows for comparison. URIs become strings, because their JSON includes cached fields that vary. */
function serialize(rows: Row[]): string {
  return JSON.stringify(rows, function (this: Record<string, unknown>, key, value: unknown) {
    return this[key] instanceof vscode.Uri ? this[key].toString() : value;
  });
}

async function childrenOf(row: Row): Promise<Row[] | undefined> {
  return (row.children ??= await row.loadChildren?.());
}

/** Loads the children of each row whose counterpart in `earlier` had its children loaded. */
async function loadExpanded(earlier: Row[], rows: Row[]): Promise<void> {
  const opened = new Map(earlier.map(({ id, children }) => [id, children]));
  const follow = async (row: Row) => {
    const children = opened.get(row.id);
    if (children) await loadExpanded(children, (await childrenOf(row)) ?? []);
  };
  await Promise.all(rows.map(follow));
}

/** Wraps the handler of a command that only appears on a row. */
export function onRow<Kind extends Row>(handler: (row: Kind) => unknown): (row?: Kind) => unknown {
  return (row) => {
    if (!row) throw new Error('the view has just changed; try again');
    return handler(row);
  };
}
