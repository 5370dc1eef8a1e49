// Asks the user's consent before an agent and the workspace's own commands run in a folder.

import { createHash } from 'node:crypto';

import * as vscode from 'vscode';

import type { Product } from '../chat/api';
import type { RunSettings } from '../protocol';
import type { Server } from '../server';
import { areSaved, titleIn } from '../ui';

/** Where the agent works: as the `roo` program with or without the sandbox, or in the chat of an extension. */
export type Place = 'sandboxed' | 'unsandboxed' | Product;

function risksOf(place: Place): string {
  if (place === 'sandboxed') {
    return (
      'The agent edits files and runs commands without asking, in a sandbox that keeps its writes to this project and ' +
      'hides the credentials in your home folder. The network stays open, and .rooignore does not stop a command from ' +
      'reading a file.'
    );
  }
  if (place === 'unsandboxed') {
    return 'The sandbox is off, so the agent edits files and runs commands without asking, with all of your rights.';
  }
  return (
    `${place.name} works with its own provider and approval settings; only its mode is changed. ` +
    'There is no sandbox: its commands and the verify command run with all of your rights.'
  );
}

/**
 * Asks once for each folder and place, and again whenever `agent` in the settings differs from what the user agreed to.
 * Returns those settings, or `undefined` if the user declines.
 */
export async function askConsent(
  server: Server,
  workspaceState: vscode.Memento,
  folder: string,
  place: Place,
): Promise<RunSettings | undefined> {
  const read = () => server.request('roo-ls/runCommands', { uri: folder });
  // VS Code saves all files before it starts a task in a terminal, which would be after the consent.
  if (!(await areSaved([(await read()).file], 'The run takes its commands from this file.'))) return undefined;
  const current = await read();
  const key = `consent ${typeof place === 'string' ? place : place.target} ${folder}`;
  const fingerprint = createHash('sha256').update(current.data).digest('hex');
  const agreed = workspaceState.get<string>(key);
  if (agreed === fingerprint) return current;

  const lines = [...current.commands.map(({ name, command }) => `${name}: ${command}`), ...current.settings];
  const paragraphs = [
    agreed !== undefined && 'The settings under "agent" have changed since you agreed.',
    risksOf(place),
    current.commands.every(({ name }) => name === 'setup') && 'No verify command is set, so the work is not verified.',
    lines.length > 0 && `From .roo/roo-ls.yaml:\n${lines.join('\n')}`,
  ];
  const question = { modal: true, detail: paragraphs.filter(Boolean).join('\n\n') };
  const title = `${titleIn(folder, typeof place === 'string' ? 'Start the agent' : `Start ${place.name}`)}?`;
  if (!(await vscode.window.showWarningMessage(title, question, 'Start'))) return undefined;
  await workspaceState.update(key, fingerprint);
  // The settings may have changed while the dialog was open.
  return askConsent(server, workspaceState, folder, place);
}
