// Runs tasks, stops them, and answers their questions.

import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';

import * as vscode from 'vscode';

import { pickFolder } from '../pick';
import type { Task, Tasks } from '../protocol';
import type { Server } from '../server';
import { Row } from '../tree';
import { withoutLinks, titleIn } from '../ui';
import type { Handler } from '../ui';
import { hasConsent } from './consent';
import { TaskRow, questions } from './rows';
import { loadTeams } from './teams';
import { runInTerminal } from './terminal';

const JOBS = ['2', '3', '4', '6', '8'];

interface Question {
  folder: string;
  task: Task;
}

export function runCommands(server: Server, workspaceState: vscode.Memento): Record<string, Handler> {
  const run = (title: string, extent: () => Thenable<string[] | undefined> | string[]) => async (origin: unknown) => {
    requireTrust();
    const folder = await folderWith(server, origin, ({ queue, isRunning }) => queue.length > 0 && !isRunning);
    if (folder === undefined) return;
    if ((await server.request('roo-ls/tasks', { uri: folder })).isRunning) throw busy(folder);
    const flags = await extent();
    if (!flags || !(await hasConsent(server, workspaceState, folder))) return;
    await runInTerminal(server, folder, title, ['run', ...flags]);
  };
  return {
    runNextTask: run('Run next task', () => ['--once']),
    runAllTasks: run('Run all tasks', () => ['--all']),
    runSideBySide: run('Run tasks side by side', pickJobs),
    stop: async (origin: unknown) => {
      const uri = await folderWith(server, origin, ({ isRunning }) => isRunning);
      if (uri === undefined) return;
      const progress = { location: vscode.ProgressLocation.Window, title: 'Stopping the runner' };
      await vscode.window.withProgress(progress, () => server.request('roo-ls/stop', { uri }));
    },
    answer: async (origin: unknown) => {
      requireTrust();
      const question = origin instanceof TaskRow ? origin : await pickQuestion(server);
      if (question) await answer(server, workspaceState, question);
    },
  };
}

/** The menus are disabled in Restricted Mode, but a key binding or another extension can still run a command. */
function requireTrust(): void {
  if (!vscode.workspace.isTrusted) throw new Error('running a task needs a trusted workspace');
}

function busy(folder: string): Error {
  return new Error(`${titleIn(folder, 'a runner is active')}; wait for it, or stop it in the Tasks view`);
}

/** A button in the view's title receives the focused row, so the row is used only if its folder passes `suits`. */
async function folderWith(server: Server, origin: unknown, suits: (tasks: Tasks) => boolean) {
  const suitable = (await loadTeams(server)).filter(({ tasks }) => suits(tasks)).map(({ folder }) => folder.uri);
  if (origin instanceof Row && (suitable.includes(origin.folder) || suitable.length === 0)) return origin.folder;
  return pickFolder(server, ({ uri }) => suitable.includes(uri));
}

async function pickJobs(): Promise<string[] | undefined> {
  const placeHolder = 'How many at a time? Each works in a git worktree, and lands as a commit.';
  const jobs = await vscode.window.showQuickPick(JOBS, { title: 'Run Tasks Side by Side', placeHolder });
  return jobs === undefined ? undefined : ['--jobs', jobs, '--keep-going'];
}

async function pickQuestion(server: Server): Promise<Question | undefined> {
  const items = (await loadTeams(server)).flatMap(({ folder, tasks }) =>
    questions(tasks).map((task) => ({ label: questionText(task), description: folder.name, folder: folder.uri, task })),
  );
  if (items.length === 0) throw new Error('no task is waiting for an answer');
  return items.length === 1 ? items[0] : vscode.window.showQuickPick(items, { placeHolder: 'Which question?' });
}

function questionText(task: Task): string {
  return task.question ?? task.goal ?? 'The question is not in the log.';
}

/** Throws if the question is no longer open or an agent is running. Returns whether a runner is waiting for it. */
async function checkOpen(server: Server, { folder, task }: Question): Promise<boolean> {
  const tasks = await server.request('roo-ls/tasks', { uri: folder });
  const isSame = ({ taskId, question }: Task) => taskId === task.taskId && question === task.question;
  if (!questions(tasks).some(isSame)) throw new Error('this question is no longer open');
  if (tasks.isRunning && tasks.queue.some(({ state }) => state === 'started')) throw busy(folder);
  return tasks.isRunning;
}

async function answer(server: Server, workspaceState: vscode.Memento, question: Question): Promise<void> {
  const { folder, task } = question;
  await checkOpen(server, question);
  if (!(await hasConsent(server, workspaceState, folder))) return;
  const text = await vscode.window.showInputBox({
    title: titleIn(folder, 'Answer'),
    prompt: withoutLinks(questionText(task)),
    ignoreFocusOut: true,
    validateInput: (typed) => (typed.trim() ? undefined : 'The answer is blank.'),
  });
  if (text === undefined || !(await hasConsent(server, workspaceState, folder))) return;
  // A runner that is waiting for the answer in its terminal is stopped first.
  if (await checkOpen(server, question)) await server.request('roo-ls/stop', { uri: folder });

  // The answer is passed in a file, because VS Code would substitute variables in an argument.
  const scratch = await fs.mkdtemp(path.join(os.tmpdir(), 'roo-ls-answer-'));
  try {
    const file = path.join(scratch, 'answer.txt');
    await fs.writeFile(file, text);
    const named = task.taskId === null ? [] : [`--task=${task.taskId}`];
    await runInTerminal(server, folder, 'Answer', ['answer', '--once', ...named, '--file', file]);
  } finally {
    await fs.rm(scratch, { recursive: true, force: true });
  }
}
