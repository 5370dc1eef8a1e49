// Loads the tasks of each folder, and keeps them current.

import * as vscode from 'vscode';

import type { Folder, Tasks } from '../protocol';
import type { Server } from '../server';

/** A runner that ends or is killed changes no file, so the server is polled at this interval while one is active. */
const POLL_MS = 1000;

export interface Team {
  folder: Folder;
  tasks: Tasks;
}

export async function loadTeams(server: Server): Promise<Team[]> {
  const folders = (await server.request('roo-ls/folders', {})).filter((folder) => folder.hasTeam);
  const load = async (folder: Folder) => ({ folder, tasks: await server.request('roo-ls/tasks', { uri: folder.uri }) });
  return Promise.all(folders.map(load));
}

export class Teams implements vscode.Disposable {
  private readonly loaded = new vscode.EventEmitter<Team[]>();
  private readonly subscriptions: vscode.Disposable;
  private polling?: NodeJS.Timeout;
  readonly onDidLoad = this.loaded.event;
  latest: Promise<Team[]>;

  constructor(private readonly server: Server) {
    this.latest = this.load();
    this.subscriptions = server.onDidChange(this.update.bind(this));
  }

  dispose(): void {
    clearTimeout(this.polling);
    this.subscriptions.dispose();
    this.loaded.dispose();
  }

  private async load(): Promise<Team[]> {
    return (await this.server.quietly(loadTeams(this.server))) ?? [];
  }

  private async update(): Promise<void> {
    clearTimeout(this.polling);
    const loading = (this.latest = this.load());
    const teams = await loading;
    if (loading !== this.latest) return;
    if (teams.some(({ tasks }) => tasks.isRunning)) this.polling = setTimeout(() => void this.update(), POLL_MS);
    this.loaded.fire(teams);
  }
}
