// The commands that export and import a mode with its rules, in Roo's format for sharing.

import os from 'node:os';

import * as vscode from 'vscode';

import { folderFor, pickMode, pickTargetFolder } from '../pick';
import type { Written } from '../protocol';
import type { Server } from '../server';
import { messageOf, open, sentence, showRemarks, titleIn } from '../ui';
import type { Handler } from '../ui';
import { ModeRow } from './view';

export function sharingCommands(server: Server): Record<string, Handler> {
  return {
    exportMode: (origin: unknown) => exportMode(server, origin),
    importMode: () => importMode(server),
  };
}

async function exportMode(server: Server, origin: unknown): Promise<void> {
  const uri = await folderFor(server, origin);
  if (uri === undefined) return;
  const own = (await server.request('roo-ls/modes', { uri })).modes.filter(({ location }) => location);
  if (own.length === 0) throw new Error('there is no custom mode to export, and built-in modes cannot be exported');
  const mode = origin instanceof ModeRow ? origin.mode : await pickMode(own, 'Export which mode?');
  if (!mode) return;
  const result = (await server.execute('roo-ls.export', { uri, mode: mode.slug })) as Written & { text: string };
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri))?.uri ?? vscode.Uri.file(os.homedir());
  const defaultUri = vscode.Uri.joinPath(folder, `${mode.slug}-export.yaml`);
  const file = await vscode.window.showSaveDialog({ title: `Export ${mode.slug}`, saveLabel: 'Export', defaultUri });
  if (!file) return;
  await vscode.workspace.fs.writeFile(file, Buffer.from(result.text));
  await vscode.window.showTextDocument(file);
  showRemarks(result.remarks);
}

async function importMode(server: Server): Promise<void> {
  const uri = await pickTargetFolder(server, undefined);
  if (uri === undefined) return;
  const defaultUri = vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri))?.uri;
  const options = { title: titleIn(uri, 'Import Mode'), openLabel: 'Import', defaultUri };
  const [file] = (await vscode.window.showOpenDialog(options)) ?? [];
  if (!file) return;
  const attempt = (force: boolean) => server.execute('roo-ls.import', { uri, file: file.toString(), force });
  const result = (await attempt(false).catch(async (error: unknown) => {
    const obstacles = (error as { data?: { obstacles?: string } }).data?.obstacles;
    if (!obstacles) throw new Error(messageOf(error));
    const question = { modal: true, detail: sentence(obstacles) };
    return (await vscode.window.showWarningMessage('Import it anyway?', question, 'Import')) && attempt(true);
  })) as Written | undefined;
  if (!result) return;
  showRemarks(result.written.length > 0 ? result.remarks : ['everything is imported already', ...result.remarks]);
  if (result.open) await open(result.open);
}
