// The Answer command. It hands the answer to the run that is under way, or continues the run that asked.

import * as vscode from 'vscode';

import { installedProducts } from '../chat/api';
import type { Task, Tasks } from '../protocol';
import type { Server } from '../server';
import { requireTrust, titleIn, withoutLinks } from '../ui';
import type { Handler } from '../ui';
import { showText } from './documents';
import { defaultProduct } from './launcher';
import type { Launcher } from './launcher';
import { changeQueue, idOf } from './queue';
import type { Launch } from './request';
import { TaskRow } from './rows';
import { findTask, loadTasks, questions, runningTasks } from './teams';
import type { Teams } from './teams';

/** A longer question is opened as a document, and the input box shows its end. */
const MAX_QUESTION_LENGTH = 300;

interface Question {
  folder: string;
  taskId: string | null;
}

/** What was last typed for each question, so that it is not lost if the run cannot start. */
const drafts = new Map<string, string>();

export function answerCommands(server: Server, teams: Teams, launcher: Launcher): Record<string, Handler> {
  return {
    answer: async (origin?: TaskRow | Question) => {
      requireTrust();
      const named = origin instanceof TaskRow ? { folder: origin.folder, taskId: origin.task.taskId } : origin;
      const question = named ?? (await pickQuestion(teams));
      if (question) await answer(server, launcher, question);
    },
  };
}

async function pickQuestion(teams: Teams): Promise<Question | undefined> {
  const items = (await teams.load()).flatMap(({ folder: { name, uri }, tasks }) =>
    questions(tasks).map((task) => ({ label: questionText(task), description: name, folder: uri, taskId: task.taskId })),
  );
  if (items.length === 0) throw new Error('no task is waiting for an answer');
  return items.length === 1 ? items[0] : vscode.window.showQuickPick(items, { placeHolder: 'Which question?' });
}

function questionText(task: Task): string {
  return task.question ?? task.goal ?? 'The question is not in the log.';
}

async function answer(server: Server, launcher: Launcher, question: Question): Promise<void> {
  const { folder } = question;
  const taskId = idOf({ task: question });
  const load = async (earlier?: Task) => {
    const tasks = await loadTasks(server, folder);
    const task = findTask(tasks, taskId);
    const isOpen = task?.actions.includes('answer') && (!earlier || earlier.details === task.details);
    if (!task || !isOpen) throw new Error('this question is no longer open');
    return { tasks, task, isWorking: isWorking(tasks) || launcher.chat.statusIn(folder) !== undefined };
  };
  const asked = await load();
  const launch = launchFor(launcher, folder, asked.tasks, asked.task);
  const text = await askForAnswer(folder, asked.task, launch.extent === 'once' ? '' : `${launch.title} then goes on.`);
  if (text === undefined) return;

  const { tasks, isWorking: isRunWorking } = await load(asked.task);
  if (isRunWorking) {
    await changeQueue(server, folder, { action: 'answer', taskId, text });
    void vscode.window.showInformationMessage('The answer is stored, and its task is next in the queue.');
    return;
  }
  const confirmed = await launcher.confirm(launch);
  if (!confirmed) return;
  // A runner with no task at work is waiting for the answer in its terminal, so a new one takes over from it.
  if (tasks.isRunning) await server.request('roo-ls/stop', { uri: folder });
  await launcher.start(confirmed, { taskId, answer: text });
}

function isWorking(tasks: Tasks): boolean {
  return tasks.isRunning && runningTasks(tasks).some(({ isInEditor }) => !isInEditor);
}

/** The run that has asked, if it was started here. Otherwise only the task is resumed, where it was last worked on. */
function launchFor(launcher: Launcher, folder: string, tasks: Tasks, task: Task): Launch {
  const product = task.isInEditor ? installedProducts()[0] : defaultProduct(tasks);
  const launch = launcher.unfinished(folder) ?? { folder, title: 'Answer', extent: 'once', product };
  // The Planner's tasks are not run before the user has seen them.
  return tasks.queue.includes(task) ? launch : { ...launch, extent: 'once', jobs: undefined };
}

async function askForAnswer(folder: string, task: Task, note: string): Promise<string | undefined> {
  const whole = task.details ?? questionText(task);
  const isLong = whole.length > MAX_QUESTION_LENGTH;
  if (isLong || whole.trim().includes('\n')) await showText('Question.md', whole, { preserveFocus: true });
  const question = isLong ? `…${questionText(task).slice(-MAX_QUESTION_LENGTH)}` : questionText(task);
  const key = JSON.stringify([folder, task.taskId, whole]);

  if (task.suggestions.length > 0) {
    const own = { label: '$(edit) Type an answer…', description: drafts.get(key), alwaysShow: true };
    const items: vscode.QuickPickItem[] = [...task.suggestions.map((label) => ({ label })), own];
    const options = { title: question, placeHolder: `Pick a suggestion. ${note}`, ignoreFocusOut: true };
    const picked = await vscode.window.showQuickPick(items, options);
    if (picked !== own) return picked?.label;
  }
  const text = await vscode.window.showInputBox({
    title: titleIn(folder, 'Answer'),
    prompt: withoutLinks(question),
    placeHolder: `Your answer. ${note}`,
    value: drafts.get(key),
    ignoreFocusOut: true,
    validateInput: (typed) => (typed.trim() ? undefined : 'The answer is blank.'),
  });
  if (text !== undefined) drafts.set(key, text);
  return text;
}
