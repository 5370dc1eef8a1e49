// What the user has asked to run. Both the terminal and the chat of Zoo or Roo can carry it out.

import type { Product } from '../chat/api';

export interface Run {
  folder: string;
  /** The name of the command that started it. */
  title: string;
  /** How far it goes: one task, the steps of one plan, or the whole queue. */
  extent: 'once' | 'plan' | 'all';
  /** How many tasks run at a time, each in a worktree. This needs the `roo` program. */
  jobs?: number;
}

/** A run, and the extension that it uses instead of a terminal. */
export interface Launch extends Run {
  product?: Product;
}

/** What a run begins with. If this is empty, that is the first task that is ready. */
export interface Start {
  taskId?: string;
  /** The answer to the question of that task. */
  answer?: string;
  plan?: { goal: string; files: string[] };
}
