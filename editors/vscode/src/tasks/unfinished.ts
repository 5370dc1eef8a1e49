// Remembers the run that is under way in a folder, or that has ended with a question open. An answer continues it.

import * as vscode from 'vscode';

import type { Server } from '../server';
import type { Launch } from './request';
import { loadTasks, questions } from './teams';

const keyOf = (folder: string) => `run ${folder}`;

export function unfinishedRun(workspaceState: vscode.Memento, folder: string): Launch | undefined {
  const launch = workspaceState.get<Launch>(keyOf(folder));
  return launch?.product && !vscode.extensions.getExtension(launch.product.id) ? undefined : launch;
}

/** Remembers `launch` while `work` carries it out, and afterwards if it leaves a question open. */
export async function rememberRun(
  server: Server,
  workspaceState: vscode.Memento,
  launch: Launch,
  work: () => Promise<void>,
): Promise<void> {
  await workspaceState.update(keyOf(launch.folder), launch);
  try {
    await work();
  } finally {
    const tasks = await loadTasks(server, launch.folder);
    if (!tasks.isRunning && questions(tasks).length === 0) await workspaceState.update(keyOf(launch.folder), undefined);
  }
}
