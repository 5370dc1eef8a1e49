// Whether the user lets an agent, and the workspace's own commands, run in a folder.

import { createHash } from 'node:crypto';

import * as vscode from 'vscode';

import type { Server } from '../server';
import { titleIn } from '../ui';

/** Asks once for each folder, and again whenever its commands are others than those that were agreed to. */
export async function agrees(server: Server, memory: vscode.Memento, folder: string): Promise<boolean> {
  const { commands, data } = await server.request('roo-ls/runCommands', { uri: folder });
  const key = `consent ${folder}`;
  const fingerprint = createHash('sha256').update(data).digest('hex');
  const agreed = memory.get<string>(key);
  if (agreed === fingerprint) return true;

  const list = commands.map(({ name, command }) => `${name}: ${command}`).join('\n');
  const paragraphs = [
    agreed === undefined ? null : 'The commands in .roo/roo-ls.yaml have changed since you agreed.',
    'The agent edits files and executes commands without asking.',
    list === '' ? 'No verify command is set, so it is taken at its word.' : `roo-ls itself will run, in a shell:\n${list}`,
  ];
  const question = { modal: true, detail: paragraphs.filter(Boolean).join('\n\n') };
  if (!(await vscode.window.showWarningMessage(`${titleIn(folder, 'Start the agent')}?`, question, 'Start'))) return false;
  await memory.update(key, fingerprint);
  // They may have changed while the question was open.
  return agrees(server, memory, folder);
}
