// Finds the `roo-ls` program, and makes sure that it runs.

import { execFile } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

import * as vscode from 'vscode';

/** Generous, because a virus scanner may hold up the first start. */
const START_TIMEOUT_MS = 60_000;

/** `named`, with the home folder in place of a leading `~`. */
export function fromHome(named: string): string {
  return /^~[/\\]/.test(named) ? path.join(os.homedir(), named.slice(2)) : named;
}

/** The program that `roo-ls.path` names, or else the bundled one. */
export function findProgram(context: vscode.ExtensionContext): string {
  // In Restricted Mode, VS Code itself leaves out the workspace's value: the manifest lists it as restricted.
  const named = fromHome(vscode.workspace.getConfiguration('roo-ls').get('path', '').trim());
  const bundled = context.asAbsolutePath(path.join('dist', process.platform === 'win32' ? 'roo-ls.exe' : 'roo-ls'));
  if (named === '') return bundled;
  if (path.isAbsolute(named) || path.basename(named) === named) return named;
  // A relative path leads into the workspace, even when it stands in the user's own settings.
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return folder ? path.resolve(folder.uri.fsPath, named) : bundled;
}

/** What `program` says that it is. Fails with a cause in plain words. */
export async function versionOf(program: string, cwd: string): Promise<string> {
  const options = { cwd, timeout: START_TIMEOUT_MS };
  const { stdout } = await promisify(execFile)(program, ['--version'], options).catch((error: unknown) => {
    throw new Error(`${program} ${describeFailure(error as { code?: string | number; stderr?: string })}`);
  });
  if (!stdout.startsWith('roo-ls ')) throw new Error(`${program} is some other program`);
  return stdout.trim();
}

function describeFailure({ code, stderr }: { code?: string | number; stderr?: string }): string {
  if (code === 'ENOENT') return 'was not found';
  if (code === 'EACCES') return 'is not executable';
  const said = stderr?.trim().split('\n')[0];
  return said ? `failed: ${said}` : 'does not run on this machine';
}
