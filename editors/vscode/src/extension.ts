// Starts the server and wires up what shows its answers. Nothing in this extension reads a Roo file.

import * as vscode from 'vscode';

import { modeCommands } from './modes/commands';
import { showModes } from './modes/view';
import { previewCommands } from './preview/commands';
import { providePreviews } from './preview/files';
import { Server } from './server';
import { showStatus } from './status';
import { enqueueCommands } from './tasks/enqueue';
import { queueCommands } from './tasks/queue';
import { runCommands } from './tasks/run';
import { showTasks } from './tasks/view';
import { reporting } from './ui';
import type { Handler } from './ui';

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  void server.restart();

  const commands: Record<string, Handler> = {
    restart: () => server.restart(),
    showOutput: server.showOutput.bind(server),
    ...previewCommands(server),
    ...modeCommands(server),
    ...enqueueCommands(server),
    ...queueCommands(server),
    ...runCommands(server, context.workspaceState),
  };
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`roo-ls.${name}`, reporting(run))),
    ...providePreviews(server),
    ...showModes(server),
    ...showTasks(server),
    ...showStatus(server),
  );
}

export async function deactivate(): Promise<void> {
  await running?.shutDown();
}
