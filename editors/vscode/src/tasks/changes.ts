// The commands that undo what a task has changed, and show its work on a branch.

import * as vscode from 'vscode';

import type { Server } from '../server';
import { onRow } from '../tree';
import { requireTrust, withoutLinks } from '../ui';
import type { Handler } from '../ui';
import { runCli, runIn } from './cli';
import { showText } from './documents';
import type { Launcher } from './launcher';
import { idOf } from './queue';
import { branchesOf, titleOf } from './rows';
import type { TaskRow } from './rows';

export function changeCommands(server: Server, launcher: Launcher): Record<string, Handler> {
  return {
    undoTask: onRow(async (row: TaskRow) => {
      requireTrust();
      await launcher.requireIdle(row.folder);
      await undo(server, row);
    }),
    showChanges: onRow(showChanges),
  };
}

async function undo(server: Server, row: TaskRow): Promise<void> {
  const effect = 'The files that it changed are restored. If one of them has changed since, none is.';
  const question = { modal: true, detail: `${titleOf(row.task)}\n\n${effect}` };
  if (!(await vscode.window.showWarningMessage('Undo the changes of this task?', question, 'Undo'))) return;
  const { status, output, messages } = await runCli(server, row.folder, ['undo', '--', idOf(row)]);
  if (status !== 0) throw new Error(messages);
  void vscode.window.showInformationMessage(withoutLinks(`${output.trim()}. ${messages}`));
}

async function showChanges({ folder, task }: TaskRow): Promise<void> {
  // A repository's configuration can make git start programs.
  requireTrust();
  const branches = branchesOf(task);
  const placeHolder = 'Which branch?';
  const branch = branches.length > 1 ? await vscode.window.showQuickPick(branches, { placeHolder }) : branches[0];
  if (branch === undefined) return;
  const flags = ['--no-color', '--no-ext-diff', '--no-textconv', '--patch-with-stat'];
  const { status, output, messages } = await runIn('git', folder, ['diff', ...flags, `HEAD...refs/heads/${branch}`, '--']);
  if (status !== 0) throw new Error(`git cannot show the branch ${branch}: ${messages}`);
  await showText(`${branch}.diff`, output);
}
