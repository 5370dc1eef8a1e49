// The commands that open a mode's preview, a diff of two previews, or the Overview.

import * as vscode from 'vscode';

import { ModeRow } from '../modes/view';
import { folderFor, pickMode } from '../pick';
import { PREVIEW_SCHEME } from '../protocol';
import type { Mode } from '../protocol';
import type { Server } from '../server';
import { modeAt } from '../status';
import { onRow } from '../tree';
import { showingErrors } from '../ui';
import type { Handler } from '../ui';
import type { Overview } from './overview';

export function previewCommands(server: Server, overview: Overview): Record<string, Handler> {
  const fromServer = async (argument: unknown) => {
    const result = (await server.execute('roo-ls.preview', argument)) as { uri: string };
    await show(result.uri);
    return result;
  };
  server.intercept('roo-ls.preview', showingErrors(fromServer));
  server.intercept(
    'roo-ls.inspect',
    showingErrors(({ uri, mode }: { uri: string; mode?: string }) => overview.show(uri, mode)),
  );
  return {
    openPreview: (origin: unknown) => openPreview(server, origin),
    openWholePrompt: async (origin: unknown) => {
      const uri = origin instanceof ModeRow ? origin.mode.preview : await previewFor(server, origin, editorOf(origin));
      if (uri) await fromServer({ uri, whole: true });
    },
    openOverview: async (origin: unknown) => {
      const uri = await folderFor(server, origin);
      if (uri !== undefined) await overview.show(uri);
    },
    inspectMode: onRow((row: ModeRow) => overview.show(row.folder, row.mode.slug)),
    compareModes: (origin: unknown) => compare(server, origin),
  };
}

/** `origin` is a row of the Modes view, the URI of the editor whose button was clicked, or nothing. */
async function openPreview(server: Server, origin: unknown): Promise<void> {
  if (origin instanceof ModeRow) return show(origin.mode.preview);
  const editor = editorOf(origin);
  // If the command is run from within a preview, the user wants a different one.
  const preview = await previewFor(server, origin, editor?.document.uri.scheme === PREVIEW_SCHEME ? undefined : editor);
  if (preview) await show(preview);
}

/** Returns the preview URI of the mode at the cursor of `editor`, or else of the mode that the user picks. */
async function previewFor(server: Server, origin: unknown, editor?: vscode.TextEditor): Promise<string | undefined> {
  const own = await modeAt(server, editor);
  return own?.preview ?? (await pickMode(await modesFor(server, origin), 'Preview which mode?'))?.preview;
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
  const uri = origin instanceof vscode.Uri ? origin.toString() : await folderFor(server, origin);
  return uri === undefined ? [] : (await server.request('roo-ls/modes', { uri })).modes;
}

/** Previews share one column beside the source, and the cursor stays where the user is typing. */
async function show(preview: string): Promise<void> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const earlier = visibleTextEditors.find((editor) => editor.document.uri.scheme === PREVIEW_SCHEME)?.viewColumn;
  const viewColumn = earlier ?? (activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
  await vscode.window.showTextDocument(vscode.Uri.parse(preview), { viewColumn, preserveFocus: true, preview: false });
}
