// Loads the tasks of each folder, and keeps them current.

import * as vscode from 'vscode';

import type { Folder, Task, Tasks } from '../protocol';
import type { Server } from '../server';

/** A runner that ends or is killed changes no file, so the server is polled at this interval while one is active. */
const RUNNER_POLL_MS = 1000;
/** The server does not watch git either, so it is polled while work waits on a branch or in a worktree. */
const GIT_POLL_MS = 5000;

/** A run in the chat of Zoo or Roo. The server knows of its task, but not of the run. */
export interface ChatStatus {
  name: string;
  taskId?: string;
  activity: string;
  /** The dollars of the current turn so far. */
  cost?: number;
}

interface ChatSource {
  onDidChange: vscode.Event<void>;
  statusIn(folder: string): ChatStatus | undefined;
}

export interface Team {
  folder: Folder;
  tasks: Tasks;
  chat?: ChatStatus;
}

export function loadTasks(server: Server, uri: string): Promise<Tasks> {
  return server.request('roo-ls/tasks', { uri, isTrusted: vscode.workspace.isTrusted });
}

/** The tasks that are queued, are running or need a person. */
export function openTasks({ queue, open }: Tasks): Task[] {
  return [...queue, ...open];
}

export function findTask(tasks: Tasks, id: string): Task | undefined {
  return openTasks(tasks).find(({ taskId }) => taskId === id);
}

export function questions(tasks: Tasks): Task[] {
  return openTasks(tasks).filter(({ state }) => state === 'waiting');
}

export function runningTasks(tasks: Tasks): Task[] {
  return openTasks(tasks).filter(({ state }) => state === 'started');
}

export function isBusy({ tasks, chat }: Team): boolean {
  return tasks.isRunning || chat !== undefined;
}

export function canRun(team: Team): boolean {
  return team.tasks.queue.length > 0 && !isBusy(team);
}

export class Teams implements vscode.Disposable {
  private readonly loaded = new vscode.EventEmitter<Team[]>();
  private readonly subscriptions: vscode.Disposable;
  private polling?: NodeJS.Timeout;
  readonly onDidLoad = this.loaded.event;
  latest: Promise<Team[]>;

  constructor(
    private readonly server: Server,
    private readonly chat: ChatSource,
  ) {
    this.latest = this.loadQuietly();
    const update = this.update.bind(this);
    this.subscriptions = vscode.Disposable.from(
      server.onDidChange(update),
      chat.onDidChange(update),
      vscode.extensions.onDidChange(update),
      vscode.workspace.onDidGrantWorkspaceTrust(update),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('roo-ls') && update()),
    );
  }

  dispose(): void {
    clearTimeout(this.polling);
    this.subscriptions.dispose();
    this.loaded.dispose();
  }

  async load(): Promise<Team[]> {
    const folders = (await this.server.request('roo-ls/folders', {})).filter((folder) => folder.hasTeam);
    const load = async (folder: Folder) => {
      const tasks = await loadTasks(this.server, folder.uri);
      return { folder, tasks, chat: this.chat.statusIn(folder.uri) };
    };
    return Promise.all(folders.map(load));
  }

  private async loadQuietly(): Promise<Team[]> {
    return (await this.server.quietly(this.load())) ?? [];
  }

  private async update(): Promise<void> {
    clearTimeout(this.polling);
    const loading = (this.latest = this.loadQuietly());
    const teams = await loading;
    if (loading !== this.latest) return;
    const isRunning = teams.some(({ tasks }) => tasks.isRunning);
    const items = teams.flatMap(({ tasks }) => openTasks(tasks)).flatMap(({ attention }) => attention);
    if (isRunning || items.some(({ reason }) => reason === 'unlanded')) {
      this.polling = setTimeout(() => void this.update(), isRunning ? RUNNER_POLL_MS : GIT_POLL_MS);
    }
    this.loaded.fire(teams);
  }
}
