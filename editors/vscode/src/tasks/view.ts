// The Tasks view, and the context keys that say which task commands make sense.

import * as vscode from 'vscode';

import type { Folder, Tasks } from '../protocol';
import type { Server } from '../server';
import { Tree, byFolder } from '../tree';
import type { Row } from '../tree';
import { reporting, setContext } from '../ui';
import { moveTask } from './queue';
import { TaskRow, taskRows } from './rows';

const VIEW = 'roo-ls.tasks';
const DRAGGED_ROWS = `application/vnd.code.tree.${VIEW}`;

export interface Team {
  folder: Folder;
  tasks: Tasks;
}

export async function loadTeams(server: Server): Promise<Team[]> {
  const folders = (await server.request('roo-ls/folders', {})).filter((folder) => folder.hasTeam);
  const load = async (folder: Folder) => ({ folder, tasks: await server.request('roo-ls/tasks', { uri: folder.uri }) });
  return Promise.all(folders.map(load));
}

export function showTasks(server: Server): vscode.Disposable[] {
  const load = async () => (await server.quietly(loadTeams(server))) ?? [];
  let teams = load();
  const tree = new Tree(async () => byFolder((await teams).map(folderRows)));
  const view = vscode.window.createTreeView(VIEW, { treeDataProvider: tree, dragAndDropController: reorder(server) });

  const update = async () => {
    const loading = (teams = load());
    const loaded = await loading;
    if (loading !== teams) return;
    const waiting = loaded.filter(({ tasks }) => tasks.waiting).length;
    const queued = loaded.flatMap(({ tasks }) => tasks.queue).length;
    setContext('hasTeam', loaded.length > 0);
    setContext('hasTasks', queued > 0);
    setContext('isWaiting', waiting > 0);
    view.badge = { value: waiting, tooltip: 'Waiting for an answer' };
    view.description = queued > 0 ? `${queued} queued` : undefined;
    await tree.refresh();
  };
  return [view, server.onDidChange(update)];
}

function folderRows({ folder, tasks }: Team) {
  return { folder, rows: taskRows(folder.uri, tasks), actions: tasks.queue.length > 0 ? 'enqueue run' : 'enqueue' };
}

/** A task that is dropped on another takes its place. */
function reorder(server: Server): vscode.TreeDragAndDropController<Row> {
  const drop = async (target: Row | undefined, transfer: vscode.DataTransfer) => {
    const [dragged] = (transfer.get(DRAGGED_ROWS)?.value ?? []) as unknown[];
    if (!(dragged instanceof TaskRow && target instanceof TaskRow) || dragged.folder !== target.folder) return;
    if (dragged.position && target.position) await moveTask(server, dragged, target.position);
  };
  return {
    dragMimeTypes: [],
    dropMimeTypes: [DRAGGED_ROWS],
    handleDrag: (rows, transfer) => {
      transfer.set(DRAGGED_ROWS, new vscode.DataTransferItem(rows));
    },
    handleDrop: (target, transfer) => void reporting(drop)(target, transfer),
  };
}
