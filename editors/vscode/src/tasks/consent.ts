// Asks the user's consent before an agent and the workspace's own commands run in a folder.

import { createHash } from 'node:crypto';

import * as vscode from 'vscode';

import type { Server } from '../server';
import { titleIn } from '../ui';

/** Asks once for each folder, and again whenever its commands differ from those that the user agreed to. */
export async function hasConsent(server: Server, workspaceState: vscode.Memento, folder: string): Promise<boolean> {
  const { commands, data } = await server.request('roo-ls/runCommands', { uri: folder });
  const key = `consent ${folder}`;
  const fingerprint = createHash('sha256').update(data).digest('hex');
  const agreed = workspaceState.get<string>(key);
  if (agreed === fingerprint) return true;

  const list = commands.map(({ name, command }) => `${name}: ${command}`).join('\n');
  const paragraphs = [
    agreed === undefined ? null : 'The commands in .roo/roo-ls.yaml have changed since you agreed.',
    'The agent edits files and executes commands without asking.',
    list === '' ? 'No verify command is set, so its work is not verified.' : `roo-ls itself will run, in a shell:\n${list}`,
  ];
  const question = { modal: true, detail: paragraphs.filter(Boolean).join('\n\n') };
  const title = `${titleIn(folder, 'Start the agent')}?`;
  if (!(await vscode.window.showWarningMessage(title, question, 'Start'))) return false;
  await workspaceState.update(key, fingerprint);
  // The commands may have changed while the dialog was open.
  return hasConsent(server, workspaceState, folder);
}
