// The installed extensions of Zoo Code and Roo Code, and the part of their API that roo-ls uses.

import type { EventEmitter } from 'node:events';

import * as vscode from 'vscode';

/** Zoo comes first, because a user who has both has most likely switched to it. */
export const PRODUCTS = [
  { target: 'zoo', name: 'Zoo', id: 'zoocodeorganization.zoo-code', section: 'zoo-code' },
  { target: 'roo', name: 'Roo', id: 'rooveterinaryinc.roo-cline', section: 'roo-cline' },
] as const;

export type Product = (typeof PRODUCTS)[number];

export interface Message {
  /** Updates to a message have the same `ts`, and may be sent more than once. */
  ts: number;
  say?: string;
  ask?: string;
  text?: string;
  partial?: boolean;
}

export interface Events {
  message: [{ taskId: string; message: Message }];
  taskCreated: [id: string];
  taskStarted: [id: string];
  taskActive: [id: string];
  taskIdle: [id: string];
  taskUnfocused: [id: string];
  taskAborted: [id: string];
  /** Only Zoo sends this. */
  taskDelegated: [parent: string, child: string];
  taskModeSwitched: [id: string, mode: string];
  /** The cost is that of the whole task so far, without its subtasks. */
  taskTokenUsageUpdated: [id: string, usage: { totalCost: number }];
}

/**
 * Two parts of the real API are left out because they destroy data. `newTab: true` discards unsaved edits and closes all
 * editors, and `setConfiguration` empties the default provider profile, including its key.
 */
export interface Api extends EventEmitter {
  /** Aborts the open task. Every key of `configuration` is stored permanently, so it holds nothing but the mode. */
  startNewTask(task: { text: string; configuration: { mode: string } }): Promise<string>;
  /** Holds the open task, even if that has completed. */
  getCurrentTaskStack(): string[];
  getConfiguration(): { mode?: string };
  isTaskInHistory(id: string): Promise<boolean>;
  resumeTask(id: string): Promise<void>;
  cancelCurrentTask(): Promise<void>;
  sendMessage(text: string): Promise<void>;
  pressPrimaryButton(): Promise<void>;
}

export function installedProducts(): Product[] {
  return PRODUCTS.filter(({ id }) => vscode.extensions.getExtension(id));
}

export async function activateApi({ id, name }: Product): Promise<Api> {
  const api = await vscode.extensions.getExtension<Partial<Api> | undefined>(id)?.activate();
  if (!api?.startNewTask) throw new Error(`${name} Code is not installed, or has no API for other extensions`);
  return api as Api;
}
