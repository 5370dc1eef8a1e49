// The commands that plan, run and stop tasks.

import * as vscode from 'vscode';

import { PRODUCTS } from '../chat/api';
import type { Product } from '../chat/api';
import { STOPPED } from '../chat/runner';
import { pickFolder } from '../pick';
import type { Server } from '../server';
import { Row, onRow } from '../tree';
import { areSaved, requireTrust, titleIn, withoutLinks } from '../ui';
import type { Handler } from '../ui';
import { runCli } from './cli';
import { defaultProduct } from './launcher';
import type { Launcher } from './launcher';
import { idOf } from './queue';
import type { Launch, Run, Start } from './request';
import { TaskRow } from './rows';
import { canRun, isBusy } from './teams';
import type { Team, Teams } from './teams';

const JOBS = ['2', '3', '4', '6', '8'];

/** The last goal that was typed for a plan. The next input box starts with it, in case the plan did not start. */
let lastGoal: string | undefined;

export function runCommands(server: Server, teams: Teams, launcher: Launcher): Record<string, Handler> {
  /** A button in the view's title receives the focused row, so the row is used only if its folder passes `suits`. */
  const folderWith = async (origin: unknown, suits: (team: Team) => boolean) => {
    const suitable = (await teams.load()).filter(suits).map(({ folder }) => folder.uri);
    if (origin instanceof Row && (suitable.includes(origin.folder) || suitable.length === 0)) return origin.folder;
    return pickFolder(server, ({ uri }) => suitable.includes(uri));
  };
  const launch = async (wanted: Launch, start: Start) => {
    const confirmed = await launcher.confirm(wanted);
    if (confirmed) await launcher.start(confirmed, start);
  };
  const runQueue = (title: string, extent: Run['extent'], product?: Product) => async (origin: unknown) => {
    requireTrust();
    const folder = await folderWith(origin, canRun);
    if (folder === undefined) return;
    const tasks = await launcher.requireIdle(folder);
    await launch({ folder, title, extent, product: product ?? defaultProduct(tasks) }, {});
  };
  const runTask = onRow(async (row: TaskRow) => {
    requireTrust();
    const product = defaultProduct(await launcher.requireIdle(row.folder));
    await launch({ folder: row.folder, title: 'Run Task', extent: 'once', product }, { taskId: idOf(row) });
  });
  const plan = async (folder: string | undefined, files: vscode.Uri[]) => {
    requireTrust();
    if (folder === undefined) return;
    await launcher.requireIdle(folder);
    const goal = await askForGoal(folder, files);
    if (goal === undefined) return;
    const product = defaultProduct(await launcher.requireIdle(folder));
    const paths = files.map(({ fsPath }) => fsPath);
    await launch({ folder, title: 'Plan', extent: 'once', product }, { plan: { goal, files: paths } });
  };
  const [zoo, roo] = PRODUCTS;
  return {
    runNextTask: runQueue('Run Next Task', 'once'),
    runAllTasks: runQueue('Run All Tasks', 'all'),
    runInZoo: runQueue('Run in Zoo', 'plan', zoo),
    runInRoo: runQueue('Run in Roo', 'plan', roo),
    runTask,
    runAnyway: runTask,
    runSideBySide: async (origin: unknown) => {
      requireTrust();
      const folder = await folderWith(origin, canRun);
      if (folder === undefined) return;
      await launcher.requireIdle(folder);
      const title = 'Run Tasks Side by Side';
      const placeHolder = 'How many at a time? Each works in a git worktree, and lands as a commit.';
      const jobs = await vscode.window.showQuickPick(JOBS, { title, placeHolder });
      if (jobs !== undefined) await launch({ folder, title, extent: 'all', jobs: Number(jobs) }, {});
    },
    plan: async (origin: unknown) => plan(await folderWith(origin, (team) => !isBusy(team)), []),
    planFiles: (clicked: vscode.Uri, selected: vscode.Uri[] = []) =>
      plan(vscode.workspace.getWorkspaceFolder(clicked)?.uri.toString(), selected.length > 0 ? selected : [clicked]),
    stop: async (origin: unknown) => {
      const uri = await folderWith(origin, isBusy);
      if (uri === undefined) return;
      await stopping(launcher.chat.statusIn(uri) ? launcher.chat.stop() : server.request('roo-ls/stop', { uri }));
    },
    stopTask: onRow((row: TaskRow) => stopping(stopTask(server, launcher, row))),
  };
}

async function askForGoal(folder: string, files: vscode.Uri[]): Promise<string | undefined> {
  if (!(await areSaved(files.map(String), 'The plan links to it, and the Planner reads what is on disk.'))) return undefined;
  const names = files.map((file) => vscode.workspace.asRelativePath(file, false)).join(', ');
  const linked = files.length > 0 ? ` Its briefing will link to ${names}.` : '';
  const goal = await vscode.window.showInputBox({
    title: titleIn(folder, 'Plan'),
    prompt: withoutLinks(`The Planner splits the goal into tasks, and queues them.${linked}`),
    placeHolder: 'The goal, in a sentence or two',
    value: lastGoal,
    ignoreFocusOut: true,
    validateInput: (typed) => (typed.trim() ? undefined : 'A plan needs a goal.'),
  });
  lastGoal = goal ?? lastGoal;
  return goal;
}

async function stopping(work: Promise<unknown>): Promise<void> {
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Stopping' }, () => work);
}

async function stopTask(server: Server, launcher: Launcher, row: TaskRow): Promise<void> {
  const taskId = idOf(row);
  if (launcher.chat.statusIn(row.folder)?.taskId === taskId) {
    await launcher.chat.stop();
  } else if (row.task.isInEditor) {
    // The Navigator or another window has dispatched the task.
    requireTrust();
    const words = ['queue', 'report', `--error=${STOPPED}`, '--', taskId];
    const { status, messages } = await runCli(server, row.folder, words);
    if (status === 2) throw new Error(messages);
    void vscode.window.showInformationMessage('The task is marked as stopped. If its chat is still working, cancel it there.');
  } else {
    await server.request('roo-ls/stop', { uri: row.folder, taskId });
  }
}
