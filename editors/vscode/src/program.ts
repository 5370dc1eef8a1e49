// Finds the `roo-ls` program, makes sure that it runs, and puts it on the PATH.

import { execFile } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

import * as vscode from 'vscode';

/** The timeout is long because a virus scanner may delay the first start. */
const START_TIMEOUT_MS = 60_000;

/** Replaces a leading `~` by the home folder. */
export function expandHome(named: string): string {
  return /^~[/\\]/.test(named) ? path.join(os.homedir(), named.slice(2)) : named;
}

function bundledProgram(context: vscode.ExtensionContext): string {
  return context.asAbsolutePath(path.join('dist', process.platform === 'win32' ? 'roo-ls.exe' : 'roo-ls'));
}

/** Lets the user and the agent run `roo-ls`. It goes last on the PATH, so that the user's own copy wins. */
export function addToPath(context: vscode.ExtensionContext): void {
  const entry = path.delimiter + path.dirname(bundledProgram(context));
  // By default Roo and Zoo run commands as children of this process, and not in a terminal.
  process.env.PATH = (process.env.PATH ?? '') + entry;
  // A login shell may reset the PATH, so the entry is added again once the shell has started.
  const options = { applyAtProcessCreation: true, applyAtShellIntegration: true };
  context.environmentVariableCollection.append('PATH', entry, options);
  context.environmentVariableCollection.description = 'Adds the `roo-ls` program to the PATH.';
}

/** Returns the program in the setting `roo-ls.path`, or else the bundled one. */
export function findProgram(context: vscode.ExtensionContext): string {
  // In Restricted Mode, VS Code ignores the workspace's value, because the manifest lists the setting as restricted.
  const named = expandHome(vscode.workspace.getConfiguration('roo-ls').get('path', '').trim());
  const bundled = bundledProgram(context);
  if (named === '') return bundled;
  if (path.isAbsolute(named) || path.basename(named) === named) return named;
  // A relative path points into the workspace, so it needs trust even if it comes from the user's own settings.
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return folder ? path.resolve(folder.uri.fsPath, named) : bundled;
}

/** Runs `program --version` and returns the output. The error has a message for the user. */
export async function versionOf(program: string, cwd: string): Promise<string> {
  const options = { cwd, timeout: START_TIMEOUT_MS };
  const { stdout } = await promisify(execFile)(program, ['--version'], options).catch((error: unknown) => {
    throw new Error(`${program} ${describeFailure(error as { code?: string | number; stderr?: string })}`);
  });
  if (!stdout.startsWith('roo-ls ')) throw new Error(`${program} is not roo-ls`);
  return stdout.trim();
}

function describeFailure({ code, stderr }: { code?: string | number; stderr?: string }): string {
  if (code === 'ENOENT') return 'was not found';
  if (code === 'EACCES') return 'is not executable';
  const said = stderr?.trim().split('\n')[0];
  return said ? `failed: ${said}` : 'does not run on this machine';
}
