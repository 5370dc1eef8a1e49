// The rows of the Tasks view.

import type * as vscode from 'vscode';

import type { Task, Tasks } from '../protocol';
import { Row, branch, icon } from '../tree';
import { opening, tooltip } from '../ui';

const QUEUED_ICON = icon('circle-large-outline');
const STATE_ICONS: Partial<Record<string, vscode.ThemeIcon>> = {
  started: icon('play-circle', 'charts.blue'),
  stopped: icon('stop-circle', 'list.warningForeground'),
  waiting: icon('question', 'list.warningForeground'),
  unassigned: icon('account', 'list.warningForeground'),
  done: icon('pass', 'testing.iconPassed'),
  failed: icon('error', 'testing.iconFailed'),
  lost: icon('warning', 'list.warningForeground'),
};

export class TaskRow extends Row {
  /** `position` is the task's place in the queue, counted from 1, if the row shows it there. */
  constructor(
    folder: string,
    readonly task: Task,
    readonly position?: number,
  ) {
    const title = task.goal ?? task.message ?? task.taskId ?? 'A task without a goal';
    const expert = task.state === 'unassigned' ? null : task.mode;
    const summary = [task.state === 'queued' ? null : task.state, expert].filter(Boolean).join(' · ');
    const latest = task.question ?? (task.message === title ? null : task.message);
    super(folder, title, {
      description: summary,
      tooltip: tooltip(title, summary, latest, task.taskId),
      iconPath: STATE_ICONS[task.state] ?? QUEUED_ICON,
      contextValue: ['task', ...(task.briefing ? ['briefed'] : []), ...task.actions].join(' '),
      command: opening(task.briefing ?? task.location),
    });
  }
}

/** The sections that have something in them. */
export function taskRows(folder: string, tasks: Tasks): Row[] {
  const listed = (items: Task[]) => items.map((task) => new TaskRow(folder, task));
  const sections: [string, Row[]][] = [
    ['Waiting for an Answer', tasks.waiting ? [questionRow(folder, tasks.waiting)] : []],
    ['Queue', tasks.queue.map((task, index) => new TaskRow(folder, task, index + 1))],
    ['Unreadable Lines', tasks.unreadable.map((line) => unreadableRow(folder, line))],
    ['Lost from the Queue', listed(tasks.lost)],
    ['Recent', listed(tasks.recent)],
  ];
  return sections.filter(([, rows]) => rows.length > 0).map(([label, rows]) => branch(folder, label, rows));
}

function questionRow(folder: string, task: Task): Row {
  const row = new TaskRow(folder, task);
  row.label = task.question ?? row.label;
  row.description = task.mode ?? undefined;
  return row;
}

function unreadableRow(folder: string, { reason, location }: Tasks['unreadable'][number]): Row {
  return new Row(folder, `Line ${location.range.start.line + 1}`, {
    description: reason,
    iconPath: icon('error', 'list.errorForeground'),
    contextValue: 'repair',
    command: opening(location),
  });
}
