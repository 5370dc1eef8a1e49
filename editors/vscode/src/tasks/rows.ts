// The rows of the Tasks view.

import type * as vscode from 'vscode';

import type { Task, Tasks } from '../protocol';
import { Row, branch, icon } from '../tree';
import { openCommand, tooltip } from '../ui';
import type { Team } from './teams';

/** A row shows at most this many characters of another task's goal. */
const MAX_TITLE_LENGTH = 18;
const QUEUED_ICON = icon('circle-large-outline');
const BLOCKED_ICON = icon('clock');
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

export class TaskRow extends Row {
  /** `position` is the task's place in the queue, counted from 1, if the row shows it there. */
  constructor(
    folder: string,
    readonly task: Task,
    readonly position?: number,
    waitsFor: string[] = [],
  ) {
    const title = titleOf(task);
    const lacksExpert = task.isExpertMissing && task.state !== 'done';
    const expert = task.state === 'unassigned' ? null : task.mode;
    const facts = [
      task.state === 'queued' ? null : task.state,
      task.failedProof && 'verification failed',
      lacksExpert && 'no such expert',
      waitsFor.length > 0 && `after ${waitsFor.map(shortened).join(', ')}`,
      task.cost,
      expert,
    ];
    const summary = facts.filter(Boolean).join(' · ');
    const latest = task.question ?? task.failedProof ?? (task.message === title ? null : task.message);
    const blockers = waitsFor.map((other) => `Waits for: ${other}`);
    const usual = lacksExpert ? WARNING_ICON : waitsFor.length > 0 ? BLOCKED_ICON : QUEUED_ICON;
    const kinds = ['task', task.briefing && 'briefed', task.hasTranscript && 'transcribed', ...task.actions];
    super(folder, title, {
      description: summary,
      tooltip: tooltip(title, summary, latest, ...blockers, task.spent, task.taskId),
      iconPath: STATE_ICONS[task.state] ?? usual,
      contextValue: kinds.filter(Boolean).join(' '),
      command: openCommand(task.briefing ?? task.location),
    });
  }
}

function titleOf(task: Task): string {
  return task.goal ?? task.message ?? task.taskId ?? 'A task without a goal';
}

function shortened(title: string): string {
  return title.length > MAX_TITLE_LENGTH ? `“${title.slice(0, MAX_TITLE_LENGTH).trimEnd()}…”` : `“${title}”`;
}

/** Builds the rows that need attention, followed by the sections that are not empty. */
export function taskRows({ folder: { uri: folder, hasExperts }, tasks }: Team): Row[] {
  const listed = (items: Task[]) => items.map((task) => new TaskRow(folder, task));
  const titles = new Map([...tasks.recent, ...tasks.lost, ...tasks.queue].map((task) => [task.taskId, titleOf(task)]));
  const queued = (task: Task, index: number) => {
    const waitsFor = task.waitsFor?.map((id) => titles.get(id) ?? id);
    return new TaskRow(folder, task, index + 1, waitsFor);
  };
  const sections: [string, Row[]][] = [
    ['Waiting for an Answer', questions(tasks).map((task) => questionRow(folder, task))],
    ['Queue', tasks.queue.map(queued)],
    ['Unreadable Lines', tasks.unreadable.map((line) => unreadableRow(folder, line))],
    ['Lost from the Queue', listed(tasks.lost)],
    ['Recent', listed(tasks.recent)],
  ];
  return [
    ...(tasks.isRunning ? [runnerRow(folder, tasks)] : []),
    ...(hasExperts ? [] : [teamRow(folder)]),
    ...sections.filter(([, rows]) => rows.length > 0).map(([label, rows]) => branch(folder, label, rows)),
  ];
}

/** Returns the queued tasks that wait for an answer, or else the Planner's task if it does. */
export function questions({ queue, waiting }: Tasks): Task[] {
  const asking = queue.filter(({ state }) => state === 'waiting');
  return asking.length > 0 || !waiting ? asking : [waiting];
}

function runnerRow(folder: string, { queue }: Tasks): Row {
  const started = queue.filter(({ state }) => state === 'started').length;
  return new Row(folder, 'A runner is active', {
    description: started > 1 ? `${started} tasks side by side` : undefined,
    tooltip: 'It keeps running when this window is closed or reloaded.',
    iconPath: icon('pulse', 'charts.blue'),
    contextValue: 'stop',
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
  const row = new TaskRow(folder, { ...task, actions: ['answer'] });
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
