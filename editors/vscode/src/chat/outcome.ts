// Tells the user how a run in the chat has ended.

import * as vscode from 'vscode';

import type { Server } from '../server';
import { findTask, loadTasks } from '../tasks/teams';
import { titleIn, withoutLinks } from '../ui';

/** The JSON of `roo-ls queue report`, and its exit status. */
export interface Report {
  taskId: string;
  outcome: 'done' | 'failed' | 'unverified' | 'question' | 'stopped';
  message: string;
  next: string | null;
  status: number;
}

const HEADLINES = {
  done: 'Done',
  failed: 'Failed',
  unverified: 'Not verified',
  question: 'Question',
  stopped: 'Stopped',
};

/** `resume` is given if the task has a chat that can be continued. */
export async function announce(server: Server, folder: string, report: Report, resume?: () => Promise<void>) {
  const { taskId, outcome, message, status } = report;
  const say = (text: string) => withoutLinks(`${titleIn(folder, HEADLINES[outcome])}: ${text}`);
  // The rest of a failure is the output of `verify`, which the task's tooltip has.
  const summary = ['failed', 'unverified'].includes(outcome) ? message.split('\n', 2).join(' ') : message;
  const attention = outcome === 'done' ? findTask(await loadTasks(server, folder), taskId)?.attention : undefined;
  if (status === 0 && !attention?.length) {
    void vscode.window.showInformationMessage(say(summary));
    return;
  }
  const text = say([summary, ...(attention ?? []).map((item) => item.message)].join(' '));
  const button = outcome === 'question' ? 'Answer…' : outcome === 'stopped' && resume ? 'Resume' : 'Show Tasks';
  if (!(await vscode.window.showWarningMessage(text, button))) return;
  if (button === 'Answer…') await vscode.commands.executeCommand('roo-ls.answer', { folder, taskId });
  else if (button === 'Resume') await resume?.();
  else await vscode.commands.executeCommand('roo-ls.tasks.focus');
}
