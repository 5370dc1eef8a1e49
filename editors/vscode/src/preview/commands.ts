// Opens a mode's preview, or two of them in the diff editor.

import * as vscode from 'vscode';

import { ModeRow } from '../modes/view';
import { currentFolder, pickMode } from '../pick';
import { PREVIEW_SCHEME } from '../protocol';
import type { Mode } from '../protocol';
import type { Server } from '../server';
import { modeAt } from '../status';
import { reporting } from '../ui';
import type { Handler } from '../ui';

export function previewCommands(server: Server): Record<string, Handler> {
  const fromServer = async (argument: unknown) => {
    const result = (await server.execute('roo-ls.preview', argument)) as { uri: string };
    await show(result.uri);
    return result;
  };
  server.intercept('roo-ls.preview', reporting(fromServer));
  return {
    openPreview: (origin: unknown) => openPreview(server, origin),
    compareModes: (origin: unknown) => compare(server, origin),
  };
}

/** `origin` is a row of the Modes view, the URI of the editor whose button was clicked, or nothing. */
async function openPreview(server: Server, origin: unknown): Promise<void> {
  if (origin instanceof ModeRow) return show(origin.mode.preview);
  const editor = editorOf(origin);
  // Someone who asks for a preview from within one wants another.
  const own = editor?.document.uri.scheme === PREVIEW_SCHEME ? null : await modeAt(server, editor);
  const preview = own?.preview ?? (await pickMode(await modesFor(server, origin), 'Preview which mode?'))?.preview;
  if (preview) await show(preview);
}

async function compare(server: Server, origin: unknown): Promise<void> {
  const modes = await modesFor(server, origin);
  const shown = origin instanceof vscode.Uri ? await modeAt(server, editorOf(origin)) : null;
  const slug = origin instanceof ModeRow ? origin.mode.slug : shown?.mode;
  const left = modes.find((mode) => mode.slug === slug) ?? (await pickMode(modes, 'Compare which mode?'));
  const others = modes.filter((mode) => mode !== left);
  const right = left && (await pickMode(others, `Compare ${left.slug} with which mode?`));
  if (!right) return;
  const sides = [left, right].map((mode) => vscode.Uri.parse(mode.preview));
  await vscode.commands.executeCommand('vscode.diff', ...sides, `${left.slug} ↔ ${right.slug}`);
}

function editorOf(origin: unknown): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  if (!(origin instanceof vscode.Uri)) return activeTextEditor;
  return [activeTextEditor, ...visibleTextEditors].find((at) => at?.document.uri.toString() === origin.toString());
}

async function modesFor(server: Server, origin: unknown): Promise<Mode[]> {
  const named = origin instanceof ModeRow ? origin.folder : origin instanceof vscode.Uri ? origin.toString() : null;
  const uri = named ?? (await currentFolder(server));
  return uri === undefined ? [] : (await server.request('roo-ls/modes', { uri })).modes;
}

/** Previews share one column beside the source, and the cursor stays where the user is typing. */
async function show(preview: string): Promise<void> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const earlier = visibleTextEditors.find((editor) => editor.document.uri.scheme === PREVIEW_SCHEME)?.viewColumn;
  const viewColumn = earlier ?? (activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
  await vscode.window.showTextDocument(vscode.Uri.parse(preview), { viewColumn, preserveFocus: true, preview: false });
}
