// Runs the roo-ls command line without a terminal, for commands whose result the extension shows itself.

import { execFile } from 'node:child_process';
import os from 'node:os';

import * as vscode from 'vscode';

import type { Server } from '../server';
import { saveQueue } from './queue';

export interface Finished {
  status: number;
  output: string;
  /** What was printed on stderr. */
  messages: string;
}

/** Runs `program -C folder …` without a shell. Both roo-ls and git have that flag. */
export function runIn(program: string, folder: string, words: string[], input = ''): Promise<Finished> {
  const parameters = ['-C', vscode.Uri.parse(folder).fsPath, ...words];
  // Windows looks for a bare name in the current folder first, so that must not be the workspace.
  const options = { cwd: os.homedir(), maxBuffer: 64 << 20 };
  return new Promise((resolve, reject) => {
    const child = execFile(program, parameters, options, (error, output, stderr) => {
      const status = error ? error.code : 0;
      if (typeof status === 'number') resolve({ status, output, messages: stderr.trim().replace(/^error: /, '') });
      else reject(new Error(`cannot run ${program}: ${String(error?.signal ?? error?.code)}`));
    });
    // A command that fails early does not read its input, and its own message says why.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** Its messages also go to the output channel. Once this returns, the server knows what the command has written. */
export async function runCli(server: Server, folder: string, words: string[], input?: string): Promise<Finished> {
  await saveQueue(server, folder);
  const finished = await runIn(server.program, folder, words, input);
  server.log(finished.messages);
  await server.request('roo-ls/reload', { uri: folder });
  return finished;
}
