// Runs the roo-ls command line in a terminal.

import * as vscode from 'vscode';

import { expandHome } from '../program';
import type { Server } from '../server';
import { saveQueue } from './queue';

/**
 * A task gets its arguments without a shell, and its terminal keeps the outcome on screen after the program ends.
 * Returns once it has ended.
 */
export async function runInTerminal(server: Server, folder: string, title: string, words: string[]): Promise<void> {
  await saveQueue(server, folder);
  const uri = vscode.Uri.parse(folder);
  const scope = vscode.workspace.getWorkspaceFolder(uri);
  // Only workspace folders are trusted, but the server also serves the folders of open files from elsewhere.
  if (!scope) throw new Error(`add ${uri.fsPath} to the workspace to run its tasks`);
  // VS Code tells tasks apart by their arguments, so the folder has to be one of them.
  const parameters = ['-C', uri.fsPath, ...words];
  // VS Code substitutes variables in a task's arguments, with no way to escape them, and some variables run commands.
  const variable = parameters.find((word) => word.includes('${'));
  if (variable) throw new Error(`VS Code would replace a part of ${variable}; use roo-ls in a terminal`);
  const agent = expandHome(vscode.workspace.getConfiguration('roo-ls').get('agent', '').trim());
  if (agent !== '') parameters.push(`--agent=${agent}`);

  const execution = new vscode.ProcessExecution(server.program, parameters, { cwd: uri.fsPath });
  const task = new vscode.Task({ type: 'process' }, scope, title, 'roo-ls', execution, []);
  // The runner may ask a question, so the terminal gets the focus.
  task.presentationOptions = { focus: true, echo: false, showReuseMessage: false };
  const started = await vscode.tasks.executeTask(task);
  await new Promise<void>((resolve) => {
    const listening = vscode.tasks.onDidEndTask((ended) => {
      if (ended.execution !== started) return;
      listening.dispose();
      resolve();
    });
  });
}
