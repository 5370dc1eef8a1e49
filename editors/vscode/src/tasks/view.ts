// The Tasks view, and the context keys that enable the task commands.

import * as vscode from 'vscode';

import { installedProducts } from '../chat/api';
import type { Server } from '../server';
import { Tree, byFolder } from '../tree';
import type { Row } from '../tree';
import { showingErrors, setContext } from '../ui';
import { defaultProduct } from './launcher';
import { moveTask } from './queue';
import { TaskRow, taskRows } from './rows';
import { canRun, isBusy, openTasks, questions } from './teams';
import type { Team, Teams } from './teams';

const VIEW = 'roo-ls.tasks';
const DRAGGED_ROWS = `application/vnd.code.tree.${VIEW}`;

export function showTasks(server: Server, teams: Teams): vscode.Disposable[] {
  const tree = new Tree(async () => byFolder((await teams.latest).map(folderRows)));
  const view = vscode.window.createTreeView(VIEW, { treeDataProvider: tree, dragAndDropController: reorder(server) });

  const update = async (loaded: Team[]) => {
    const needingAttention = loaded.flatMap(({ tasks }) => openTasks(tasks)).filter(({ attention }) => attention.length);
    const queued = loaded.flatMap(({ tasks }) => tasks.queue).length;
    const targets = installedProducts().map(({ target }) => target);
    setContext('hasTeam', loaded.length > 0);
    setContext('canRun', loaded.some(canRun));
    setContext('isRunning', loaded.some(isBusy));
    setContext('isWaiting', loaded.flatMap(({ tasks }) => questions(tasks)).length > 0);
    setContext('hasZoo', targets.includes('zoo'));
    setContext('hasRoo', targets.includes('roo'));
    setContext('runsIn', (loaded[0] && defaultProduct(loaded[0].tasks)?.target) ?? 'terminal');
    view.badge = { value: needingAttention.length, tooltip: 'Tasks that need you' };
    view.description = queued > 0 ? `${queued} queued` : undefined;
    await tree.refresh();
  };
  return [view, teams.onDidLoad(update)];
}

function folderRows(team: Team) {
  return { folder: team.folder, rows: taskRows(team), actions: canRun(team) ? 'enqueue runQueue' : 'enqueue' };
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
    handleDrop: (target, transfer) => void showingErrors(drop)(target, transfer),
  };
}
