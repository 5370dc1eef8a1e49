// The rows of the Tasks view.

import type * as vscode from 'vscode';

import type { Attention, Task, Tasks } from '../protocol';
import { Row, branch, icon } from '../tree';
import { openCommand, tooltip } from '../ui';
import { questions, runningTasks } from './teams';
import type { ChatStatus, Team } from './teams';

/** A row shows at most this many characters of another task's goal. */
const MAX_TITLE_LENGTH = 18;
/** A tooltip shows this many lines from the end of the output of `verify`, and this many files of each item. */
const MAX_OUTPUT_LINES = 15;
const MAX_FILES = 5;

const QUEUED_ICON = icon('circle-large-outline');
const BLOCKED_ICON = icon('clock');
const UNDONE_ICON = icon('discard');
const WARNING_ICON = icon('warning', 'list.warningForeground');
const STATE_ICONS: Partial<Record<string, vscode.ThemeIcon>> = {
  started: icon('play-circle', 'charts.blue'),
  stopped: icon('stop-circle', 'list.warningForeground'),
  waiting: icon('question', 'list.warningForeground'),
  unassigned: icon('account', 'list.warningForeground'),
  done: icon('pass', 'testing.iconPassed'),
  failed: icon('error', 'testing.iconFailed'),
  lost: WARNING_ICON,
};

/** The reasons for attention that a task's state does not show. The server lists the worst first. */
const BAD_NEWS: Partial<Record<string, { label: string; icon: vscode.ThemeIcon }>> = {
  'forbidden-change': { label: 'forbidden change', icon: icon('shield', 'list.errorForeground') },
  checkpoint: { label: 'checkpoint', icon: icon('eye', 'list.warningForeground') },
  blocked: { label: 'blocked', icon: icon('circle-slash', 'list.warningForeground') },
  unlanded: { label: 'not landed', icon: icon('git-branch', 'list.warningForeground') },
  'changed-tests': { label: 'changed tests', icon: icon('beaker', 'list.warningForeground') },
};

export class TaskRow extends Row {
  /** `position` is the task's place in the queue, counted from 1, if the row shows it there. */
  constructor(
    folder: string,
    readonly task: Task,
    readonly position?: number,
    waitsFor: string[] = [],
  ) {
    const title = titleOf(task);
    const summary = factsOf(task, waitsFor).join(' · ');
    const kinds = [
      'task',
      position ? 'queued' : 'unqueued',
      waitsFor.length > 0 ? 'blocked' : 'ready',
      task.briefing && 'briefed',
      task.hasTranscript && 'transcribed',
      branchesOf(task).length > 0 && 'branched',
      ...task.actions,
    ];
    super(folder, title, {
      description: summary,
      tooltip: tooltipOf(task, summary, waitsFor),
      iconPath: iconOf(task, waitsFor),
      contextValue: kinds.filter(Boolean).join(' '),
      command: openCommand(task.briefing ?? task.location),
    });
  }
}

export function titleOf(task: Task): string {
  return task.goal ?? task.message ?? task.taskId ?? 'A task without a goal';
}

export function branchesOf({ attention }: Task): string[] {
  return [...new Set(attention.flatMap((item) => item.branch ?? []))];
}

function badNewsOf({ attention }: Task) {
  return [...new Set(attention.flatMap(({ reason }) => BAD_NEWS[reason] ?? []))];
}

function lacksExpert(task: Task): boolean {
  return task.isExpertMissing && task.state !== 'done';
}

function factsOf(task: Task, waitsFor: string[]): string[] {
  const badNews = badNewsOf(task).map(({ label }) => label);
  const isReady = waitsFor.length === 0 && !lacksExpert(task);
  // Bad news takes the place of "done", which would be all that a narrow view shows.
  const states: Partial<Record<string, string | false>> = {
    queued: isReady && 'ready',
    done: badNews.length === 0 && !task.isUndone && 'done',
  };
  const facts = [
    states[task.state] ?? task.state,
    task.isUndone && 'undone',
    ...badNews,
    task.failedProof && 'verification failed',
    lacksExpert(task) && 'no such expert',
    waitsFor.length > 0 && `after ${waitsFor.map(shortened).join(', ')}`,
    task.cost,
    task.state !== 'unassigned' && task.mode,
  ];
  return facts.filter((fact) => typeof fact === 'string');
}

function iconOf(task: Task, waitsFor: string[]): vscode.ThemeIcon {
  const [worst] = badNewsOf(task);
  if (worst && ['done', 'queued'].includes(task.state)) return worst.icon;
  if (task.isUndone && task.state === 'done') return UNDONE_ICON;
  return STATE_ICONS[task.state] ?? (lacksExpert(task) ? WARNING_ICON : waitsFor.length > 0 ? BLOCKED_ICON : QUEUED_ICON);
}

function tooltipOf(task: Task, summary: string, waitsFor: string[]): vscode.MarkdownString {
  const title = titleOf(task);
  const [failure, ...output] = task.failedProof && !task.question ? (task.details ?? '').split('\n') : [];
  const latest = task.question ?? failure ?? (task.message === title ? null : task.message);
  const notes = [
    ...task.attention.filter(({ reason }) => reason in BAD_NEWS).map(describe),
    ...waitsFor.map((other) => `Waits for: ${other}`),
  ];
  const code = { code: output.slice(-MAX_OUTPUT_LINES) };
  return tooltip(title, summary, latest, code, ...notes, task.spent, task.taskId);
}

function describe({ message, files = [] }: Attention): string {
  const more = files.length > MAX_FILES ? ', …' : '';
  return files.length > 0 ? `${message} Files: ${files.slice(0, MAX_FILES).join(', ')}${more}` : message;
}

function shortened(title: string): string {
  return title.length > MAX_TITLE_LENGTH ? `“${title.slice(0, MAX_TITLE_LENGTH).trimEnd()}…”` : `“${title}”`;
}

/** Builds the rows about the run and the team, followed by the sections that are not empty. */
export function taskRows({ folder: { uri: folder, hasExperts }, tasks, chat }: Team): Row[] {
  const listed = (items: Task[]) => items.map((task) => new TaskRow(folder, task));
  const titles = new Map([...tasks.recent, ...tasks.open, ...tasks.queue].map((task) => [task.taskId, titleOf(task)]));
  const queued = (task: Task, index: number) => {
    const waitsFor = task.waitsFor?.map((id) => titles.get(id) ?? id);
    return new TaskRow(folder, task, index + 1, waitsFor);
  };
  const sections: [string, Row[]][] = [
    ['In Progress', listed(tasks.open.filter(({ state }) => state === 'started'))],
    ['Waiting for an Answer', questions(tasks).map((task) => questionRow(folder, task))],
    ['Needs Attention', listed(tasks.open.filter(({ state }) => state !== 'started' && state !== 'waiting'))],
    ['Queue', tasks.queue.map(queued)],
    ['Unreadable Lines', tasks.unreadable.map((line) => unreadableRow(folder, line))],
    ['Recent', listed(tasks.recent.filter(({ attention }) => attention.length === 0))],
  ];
  const rows = [
    chat ? chatRow(folder, chat) : tasks.isRunning && runnerRow(folder, tasks),
    !hasExperts && teamRow(folder),
    ...sections.map(([label, children]) => children.length > 0 && branch(folder, label, children)),
    tasks.lastRun !== null && new Row(folder, 'Last run', { description: tasks.lastRun, iconPath: icon('history') }),
  ];
  return rows.filter((row) => row !== false);
}

function runnerRow(folder: string, tasks: Tasks): Row {
  const started = runningTasks(tasks).length;
  return new Row(folder, 'A runner is active', {
    description: started > 1 ? `${started} tasks side by side` : undefined,
    tooltip: 'It keeps running when this window is closed or reloaded.',
    iconPath: icon('pulse', 'charts.blue'),
    contextValue: 'runner',
  });
}

function chatRow(folder: string, { name, activity, cost }: ChatStatus): Row {
  return new Row(folder, `Running in ${name}`, {
    description: cost ? `${activity} · $${cost.toFixed(2)}` : activity,
    tooltip: 'It ends when this window is closed or reloaded, and can be resumed afterwards.',
    iconPath: icon('pulse', 'charts.blue'),
    contextValue: 'runner',
  });
}

function teamRow(folder: string): Row {
  return new Row(folder, 'Add the Team', {
    description: 'no expert is defined',
    iconPath: WARNING_ICON,
    command: { command: 'roo-ls.initTeam', title: 'Add the Team', arguments: [folder] },
  });
}

function questionRow(folder: string, task: Task): Row {
  // The Planner's task has no row in the queue, so it is dismissed here.
  const row = new TaskRow(folder, task.waitsFor ? { ...task, actions: ['answer'] } : task);
  row.label = task.question ?? row.label;
  row.description = task.mode ?? undefined;
  return row;
}

function unreadableRow(folder: string, { reason, location }: Tasks['unreadable'][number]): Row {
  return new Row(folder, `Line ${location.range.start.line + 1}`, {
    description: reason,
    iconPath: icon('error', 'list.errorForeground'),
    contextValue: 'repair',
    command: openCommand(location),
  });
}
