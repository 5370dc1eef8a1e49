// Runs tasks and answers their questions, with the command line of roo-ls in a terminal.

import * as vscode from 'vscode';

import { pickFolder } from '../pick';
import type { Tasks } from '../protocol';
import type { Server } from '../server';
import { Row } from '../tree';
import { plain } from '../ui';
import type { Handler } from '../ui';
import { saveQueue } from './queue';
import { loadTeams } from './view';

const SOURCE = 'roo-ls';
const HAS_AGREED = 'hasAgreedToRun';

export function runCommands(server: Server, memory: vscode.Memento): Record<string, Handler> {
  const run = (title: string, extent: string) => async (origin: unknown) => {
    const folder = await prepare(server, memory, origin, (tasks) => tasks.queue.length > 0);
    if (folder !== undefined) await start(server, folder, title, ['run', extent]);
  };
  return {
    runNextTask: run('Run next task', '--once'),
    runAllTasks: run('Run all tasks', '--all'),
    answer: async (origin: unknown) => {
      const folder = await prepare(server, memory, origin, (tasks) => tasks.waiting !== null);
      if (folder !== undefined) await answer(server, folder);
    },
  };
}

/** The folder to run in, once it is clear that an agent may be started there. */
async function prepare(
  server: Server,
  memory: vscode.Memento,
  origin: unknown,
  hasWork: (tasks: Tasks) => boolean,
): Promise<string | undefined> {
  // The menus are disabled in Restricted Mode, but a key binding or another extension still gets here.
  if (!vscode.workspace.isTrusted) throw new Error('running a task needs a trusted workspace');
  const busy = (await loadTeams(server)).filter(({ tasks }) => hasWork(tasks)).map(({ folder }) => folder.uri);
  const folder = origin instanceof Row ? origin.folder : await pickFolder(server, ({ uri }) => busy.includes(uri));
  return folder !== undefined && !showRunner(folder) && (await agrees(memory)) ? folder : undefined;
}

/**
 * Brings up the terminal of the folder's runner, if there is one. A second runner would be refused, and a question that
 * has just come up is being asked there.
 */
function showRunner(folder: string): boolean {
  const cwd = vscode.Uri.parse(folder).fsPath;
  const runsThere = ({ source, execution }: vscode.Task) =>
    source === SOURCE && execution instanceof vscode.ProcessExecution && execution.options?.cwd === cwd;
  const task = vscode.tasks.taskExecutions.map((execution) => execution.task).find(runsThere);
  if (!task) return false;
  // VS Code does not say which terminal a task has, but names the terminal after it.
  const terminal = vscode.window.terminals.findLast(({ name }) => name.includes(task.name));
  (terminal ?? vscode.window.activeTerminal)?.show();
  return true;
}

async function agrees(memory: vscode.Memento): Promise<boolean> {
  if (memory.get(HAS_AGREED) === true) return true;
  const detail = 'It edits files and executes commands without asking. This question comes once in each workspace.';
  const choice = await vscode.window.showWarningMessage('Start the roo agent?', { modal: true, detail }, 'Start');
  await memory.update(HAS_AGREED, choice !== undefined);
  return choice !== undefined;
}

async function answer(server: Server, folder: string): Promise<void> {
  const { waiting } = await server.request('roo-ls/tasks', { uri: folder });
  if (!waiting) throw new Error('no task is waiting for an answer');
  const text = await vscode.window.showInputBox({
    title: 'Answer',
    prompt: plain(waiting.question ?? waiting.goal ?? 'The question is not in the log.'),
    ignoreFocusOut: true,
    validateInput: objection,
  });
  // A leading space keeps an answer such as `--force` from being read as an option.
  if (text !== undefined) await start(server, folder, 'Answer', ['answer', '--once', text.replace(/^-/, ' -')]);
}

function objection(text: string): string | undefined {
  if (text.trim() === '') return 'The answer is blank.';
  // VS Code has no escape for the variables in a task's arguments, and one kind of them runs commands.
  if (/\$\{.*\}/.test(text)) return 'VS Code would replace ${…}. Write $ {…}, or use roo-ls answer in a terminal.';
  return undefined;
}

/** A task gets its arguments without a shell, and its terminal keeps the outcome on screen after the program ends. */
async function start(server: Server, folder: string, title: string, parameters: string[]): Promise<void> {
  await saveQueue(server, folder);
  const uri = vscode.Uri.parse(folder);
  const scope = vscode.workspace.getWorkspaceFolder(uri);
  // Trust is given to the workspace's folders, and the server also serves those of stray files that are open.
  if (!scope) throw new Error(`add ${uri.fsPath} to the workspace to run its tasks`);
  const execution = new vscode.ProcessExecution(server.program, parameters, { cwd: uri.fsPath });
  const task = new vscode.Task({ type: 'process' }, scope, title, SOURCE, execution, []);
  // The runner may ask a question, so the terminal takes the keyboard.
  task.presentationOptions = { focus: true, echo: false, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}
