// Helpers for messages, titles and tooltips that the whole extension shares.

import path from 'node:path';

import * as vscode from 'vscode';
import type { Location } from 'vscode-languageclient';

import { expandHome } from './program';

export type Handler = (...parameters: never[]) => unknown;

export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', `roo-ls.${key}`, value);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Breaks Markdown links in `text`. In a notification or an input box, `[x](command:…)` would be clickable. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Turns a server message into a sentence, with a capital letter and a full stop. */
export function sentence(clause: string): string {
  return withoutLinks(clause.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?!]$/, '$&.'));
}

/** Wraps `handler` so that a failure is shown as an error message. */
export function showingErrors(handler: Handler): (...parameters: unknown[]) => Promise<unknown> {
  return async (...parameters) => {
    try {
      return await handler(...(parameters as never[]));
    } catch (error) {
      void vscode.window.showErrorMessage(sentence(messageOf(error)));
      return undefined;
    }
  };
}

/** The menus are disabled in Restricted Mode, but a key binding or another extension can still run a command. */
export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) throw new Error('this command needs a trusted workspace');
}

/** Asks to save those of `files` that have unsaved changes, for the given reason. Returns whether all are saved. */
export async function areSaved(files: string[], reason: string): Promise<boolean> {
  const wanted = new Set(files.map((file) => vscode.Uri.parse(file).toString()));
  const unsaved = vscode.workspace.textDocuments.filter(({ uri, isDirty }) => isDirty && wanted.has(uri.toString()));
  if (unsaved.length === 0) return true;
  const names = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join(', ');
  const question = { modal: true, detail: reason };
  if (!(await vscode.window.showWarningMessage(`Save ${names} first?`, question, 'Save'))) return false;
  return (await Promise.all(unsaved.map(async (document) => document.save()))).every(Boolean);
}

/** Adds the name of the folder of `uri` to `title`, if the workspace has several folders. */
export function titleIn(uri: string, title: string): string {
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri));
  return folder && (vscode.workspace.workspaceFolders ?? []).length > 1 ? `${title} in ${folder.name}` : title;
}

/** Converts a path from an inspection to a URI. The path is absolute, or relative to the folder or to `~`. */
export function fileIn(folder: string, shown: string): string {
  return vscode.Uri.file(path.resolve(vscode.Uri.parse(folder).fsPath, expandHome(shown))).toString();
}

/** Shows the server's remarks about a change, if there are any. */
export function showRemarks(remarks: string[]): void {
  if (remarks.length > 0) void vscode.window.showInformationMessage(sentence(remarks.join('; ')));
}

export function tokens(count: number): string {
  return `${count.toLocaleString('en')} ${count === 1 ? 'token' : 'tokens'}`;
}

/** Builds a tooltip with a bold title and a paragraph for each non-empty text. Markdown in the texts is escaped. */
export function tooltip(title: string, ...paragraphs: (string | { code: string[] } | null)[]): vscode.MarkdownString {
  // `appendText` is not used, because it turns spaces into no-break spaces.
  const escaped = (text: string) => text.trim().replace(/[!-/:-@[-`{-~]/g, '\\$&');
  const indented = (lines: string[]) => lines.map((line) => `    ${line}`).join('\n');
  const texts = paragraphs.map((text) => (typeof text === 'string' ? escaped(text) : indented(text?.code ?? [])));
  return new vscode.MarkdownString([`**${escaped(title)}**`, ...texts.filter(Boolean)].join('\n\n'));
}

function cursorAt({ range: { start } }: Location): vscode.Range {
  return new vscode.Range(start.line, start.character, start.line, start.character);
}

/** Builds the command that opens `target`, for a click on a row. */
export function openCommand(target: Location | string, viewColumn?: vscode.ViewColumn): vscode.Command {
  const parameters =
    typeof target === 'string'
      ? [vscode.Uri.parse(target)]
      : [vscode.Uri.parse(target.uri), { selection: cursorAt(target), viewColumn }];
  return { command: 'vscode.open', title: 'Open', arguments: parameters };
}

export async function open(target: Location | string, viewColumn?: vscode.ViewColumn): Promise<void> {
  const { command, arguments: parameters = [] } = openCommand(target, viewColumn);
  await vscode.commands.executeCommand(command, ...(parameters as unknown[]));
}

/** Returns the server's reason for refusing `request`, or `undefined` if it succeeds. */
export function validationError(request: Promise<unknown>): Promise<string | undefined> {
  return request.then(
    () => undefined,
    (error: unknown) => sentence(messageOf(error)),
  );
}
