// Starts the server, and registers the views and commands. Nothing in this extension parses a Roo file.

import * as vscode from 'vscode';

import { ChatRunner } from './chat/runner';
import { modeCommands } from './modes/commands';
import { promptCommands } from './modes/prompts';
import { Renames } from './modes/renames';
import { sharingCommands } from './modes/sharing';
import { showModes } from './modes/view';
import { previewCommands } from './preview/commands';
import { providePreviews } from './preview/files';
import { Overview } from './preview/overview';
import { addToPath } from './program';
import { Server } from './server';
import { showStatus } from './status';
import { answerCommands } from './tasks/answer';
import { changeCommands } from './tasks/changes';
import { provideDocuments, transcriptCommands } from './tasks/documents';
import { enqueueCommands } from './tasks/enqueue';
import { Launcher } from './tasks/launcher';
import { queueCommands } from './tasks/queue';
import { runCommands } from './tasks/run';
import { Teams } from './tasks/teams';
import { showTasks } from './tasks/view';
import { setContext, showingErrors } from './ui';
import type { Handler } from './ui';

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  addToPath(context);
  // A busy editor sets its own `isWorkspaceTrusted` late, which would leave the run commands disabled at first.
  setContext('startedTrusted', vscode.workspace.isTrusted);
  const server = (running = new Server(context));
  void server.restart();
  const chat = new ChatRunner(server, context.workspaceState);
  const launcher = new Launcher(server, context.workspaceState, chat);
  const teams = new Teams(server, chat);
  const overview = new Overview(server, context.extensionUri);

  const commands: Record<string, Handler> = {
    restart: () => server.restart(),
    showOutput: server.showOutput.bind(server),
    ...previewCommands(server, overview),
    ...modeCommands(server),
    ...promptCommands(server),
    ...sharingCommands(server),
    ...transcriptCommands(),
    ...enqueueCommands(server),
    ...queueCommands(server),
    ...runCommands(server, teams, launcher),
    ...answerCommands(server, teams, launcher),
    ...changeCommands(server, launcher),
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`roo-ls.${name}`, showingErrors(run)));
  }
  context.subscriptions.push(
    chat,
    teams,
    overview,
    new Renames(server),
    ...providePreviews(server),
    ...provideDocuments(server, teams),
    ...showModes(server),
    ...showTasks(server, teams),
    ...showStatus(server),
  );
  void server.quietly(chat.recover());
}

export async function deactivate(): Promise<void> {
  await running?.shutDown();
}
