// The commands on the rows of the Tasks view.

import * as vscode from 'vscode';

import { pickExpert, pickFolder } from '../pick';
import type { QueueChange, Task } from '../protocol';
import type { Server } from '../server';
import { Row, onRow } from '../tree';
import { open, titleIn } from '../ui';
import type { Handler } from '../ui';
import { titleOf } from './rows';
import type { TaskRow } from './rows';
import { loadTasks } from './teams';

export function queueCommands(server: Server): Record<string, Handler> {
  return {
    openBriefing: onRow(({ task }: TaskRow) => task.briefing && open(task.briefing)),
    showTaskLine: onRow(({ task }: TaskRow) => open(task.location)),
    moveTaskUp: onRow((row: TaskRow) => row.position && moveTask(server, row, row.position - 1)),
    moveTaskDown: onRow((row: TaskRow) => row.position && moveTask(server, row, row.position + 1)),
    assignTask: onRow((row: TaskRow) => assign(server, row)),
    removeTask: onRow((row: TaskRow) => remove(server, row)),
    dismissTask: onRow((row: TaskRow) => remove(server, row)),
    setDependencies: onRow((row: TaskRow) => setDependencies(server, row)),
    retryTask: onRow((row: TaskRow) => retry(server, row)),
    repairQueue: async (origin: unknown) => {
      const folder = origin instanceof Row ? origin.folder : await pickFolder(server, ({ hasTeam }) => hasTeam);
      if (folder !== undefined) await changeQueue(server, folder, { action: 'repair' });
    },
  };
}

export function moveTask(server: Server, row: TaskRow, position: number): Promise<void> {
  return changeQueue(server, row.folder, { action: 'move', taskId: idOf(row), position });
}

async function assign(server: Server, row: TaskRow): Promise<void> {
  const mode = await pickExpert(server, row.folder, 'Assign Task');
  if (mode !== undefined) await changeQueue(server, row.folder, { action: 'assign', taskId: idOf(row), mode });
}

/** Offers the other queued tasks, and those outside the queue that the task waits for or names already. */
async function setDependencies(server: Server, row: TaskRow): Promise<void> {
  const { folder, task } = row;
  const taskId = idOf(row);
  const { queue, open: unqueued, recent } = await loadTasks(server, folder);
  const known = new Map([...recent, ...unqueued, ...queue].map((other) => [other.taskId, other]));
  // A step of a plan without `depends_on` waits for the step before it.
  const current = task.dependsOn ?? task.waitsFor ?? [];
  const ids = new Set([...queue.flatMap((other) => other.taskId ?? []).filter((id) => id !== taskId), ...current]);
  if (ids.size === 0) throw new Error('no other task is in the queue');
  const items = [...ids].map((id) => {
    const other = known.get(id);
    return { id, label: other ? titleOf(other) : id, description: other?.state, picked: current.includes(id) };
  });
  const title = titleIn(folder, 'Depends On');
  const placeHolder = `Which tasks have to be done before “${titleOf(task)}”?`;
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder, canPickMany: true });
  if (picked) await changeQueue(server, folder, { action: 'dependOn', taskId, dependsOn: picked.map(({ id }) => id) });
}

/** Retries a task. Its expert may have been renamed or removed since, in which case this asks for another. */
async function retry(server: Server, row: TaskRow): Promise<void> {
  const { folder, task } = row;
  const taskId = idOf(row);
  const mode = task.isExpertMissing && (await pickExpert(server, folder, `Retry: ${task.mode ?? ''} is not an expert`));
  if (mode === undefined) return;
  await changeQueue(server, folder, { action: 'retry', taskId });
  if (mode) await changeQueue(server, folder, { action: 'assign', taskId, mode });
}

/** Removes or dismisses a task. For a queued one it offers Undo at once, because the view does not list it any more. */
async function remove(server: Server, row: TaskRow): Promise<void> {
  const taskId = idOf(row);
  await changeQueue(server, row.folder, { action: 'remove', taskId });
  if (!row.position || !(await vscode.window.showInformationMessage('The task was removed.', 'Undo'))) return;
  await changeQueue(server, row.folder, { action: 'retry', taskId });
  const { queue } = await loadTasks(server, row.folder);
  if (row.position < queue.length) await moveTask(server, row, row.position);
}

export function idOf({ task }: { task: Pick<Task, 'taskId'> }): string {
  if (task.taskId === null) throw new Error('this task has no `taskId`; give it one in the queue file');
  return task.taskId;
}

export async function changeQueue(server: Server, folder: string, wanted: QueueChange): Promise<void> {
  await saveQueue(server, folder);
  await server.request('roo-ls/changeQueue', { uri: folder, ...wanted });
}

/** Saves the queue file. The view shows its unsaved text, but changes are made on disk, so the two must agree. */
export async function saveQueue(server: Server, folder: string): Promise<void> {
  const unsaved = vscode.workspace.textDocuments.filter((document) => document.isDirty);
  if (unsaved.length === 0) return;
  const file = vscode.Uri.parse((await loadTasks(server, folder)).file).toString();
  const queue = unsaved.find((document) => document.uri.toString() === file);
  if (queue && !(await queue.save())) throw new Error('cannot save the queue file; save or revert it first');
}
