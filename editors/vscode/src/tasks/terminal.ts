// Carries out a run with the `roo` program, by starting the roo-ls command line in a terminal.

import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';

import * as vscode from 'vscode';

import { expandHome } from '../program';
import type { Server } from '../server';
import { machineSetting } from '../settings';
import { saveQueue } from './queue';
import type { Run, Start } from './request';

/** The program in the setting `roo-ls.agent`, or an empty string. */
export function namedAgent(): string {
  return expandHome(machineSetting('agent')?.trim() ?? '');
}

export function isSandboxed(): boolean {
  return machineSetting('sandbox') !== false && process.env.ROO_LS_SANDBOX !== 'off';
}

/** Returns once the run has ended. */
export async function runInTerminal(server: Server, run: Run, { taskId, answer, plan }: Start): Promise<void> {
  const extent = run.jobs ? [`--jobs=${run.jobs}`, '--keep-going'] : run.extent === 'plan' ? [] : [`--${run.extent}`];
  if (plan) {
    await execute(server, run, ['plan', notAFlag(plan.goal), ...plan.files.map((file) => `--link=${file}`)]);
  } else if (answer === undefined) {
    await execute(server, run, ['run', ...extent, ...(taskId === undefined ? [] : [notAFlag(taskId)])]);
  } else {
    // The answer is passed in a file, because VS Code would substitute variables in an argument.
    const scratch = await fs.mkdtemp(path.join(os.tmpdir(), 'roo-ls-answer-'));
    try {
      const file = path.join(scratch, 'answer.txt');
      await fs.writeFile(file, answer);
      await execute(server, run, ['answer', ...extent, `--task=${taskId ?? ''}`, '--file', file]);
    } finally {
      await fs.rm(scratch, { recursive: true, force: true });
    }
  }
}

/** `--` cannot end the flags, because what follows it goes to `roo`. */
function notAFlag(word: string): string {
  return word.startsWith('-') ? ` ${word}` : word;
}

/** A task of VS Code gets its arguments without a shell, and its terminal keeps the outcome on screen. */
async function execute(server: Server, { folder, title }: Run, words: string[]): Promise<void> {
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
  if (namedAgent() !== '') parameters.push(`--agent=${namedAgent()}`);

  // A workspace can set variables for terminals, so those that open the sandbox are always given here.
  const env = { ROO_LS_SANDBOX: isSandboxed() ? 'on' : 'off', ROO_LS_ALLOW_WRITE: process.env.ROO_LS_ALLOW_WRITE ?? '' };
  const execution = new vscode.ProcessExecution(server.program, parameters, { cwd: uri.fsPath, env });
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
  await server.request('roo-ls/reload', { uri: folder });
}
