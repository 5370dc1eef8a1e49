// Small things that every part of the extension shows in the same way.

import path from 'node:path';

import * as vscode from 'vscode';
import type { Location } from 'vscode-languageclient';

import { fromHome } from './program';

export type Handler = (...parameters: never[]) => unknown;

export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', `roo-ls.${key}`, value);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `text` for a notification or an input box, where `[x](command:…)` from a workspace would become a live link. */
export function plain(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** One of the server's messages, which are clauses, as a sentence. */
export function sentence(clause: string): string {
  return plain(clause.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?!]$/, '$&.'));
}

/** `handler`, with any failure shown as a plain message. */
export function reporting(handler: Handler): (...parameters: unknown[]) => Promise<unknown> {
  return async (...parameters) => {
    try {
      return await handler(...(parameters as never[]));
    } catch (error) {
      void vscode.window.showErrorMessage(sentence(messageOf(error)));
      return undefined;
    }
  };
}

/** `title`, with the folder that `uri` lies in if the workspace has several. */
export function titleIn(uri: string, title: string): string {
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri));
  return folder && (vscode.workspace.workspaceFolders ?? []).length > 1 ? `${title} in ${folder.name}` : title;
}

/** The URI for a path as an inspection writes it: from the folder, from `~`, or in full. */
export function fileIn(folder: string, shown: string): string {
  return vscode.Uri.file(path.resolve(vscode.Uri.parse(folder).fsPath, fromHome(shown))).toString();
}

/** Shows what the server had to say about a change, if anything. */
export function showRemarks(remarks: string[]): void {
  if (remarks.length > 0) void vscode.window.showInformationMessage(sentence(remarks.join('; ')));
}

export function tokens(count: number): string {
  return `${count.toLocaleString('en')} ${count === 1 ? 'token' : 'tokens'}`;
}

/** A tooltip with a bold title and a paragraph for each text that is there. Nothing in them counts as Markdown. */
export function tooltip(title: string, ...paragraphs: (string | null)[]): vscode.MarkdownString {
  // `appendText` turns spaces into ones at which no line can break.
  const escaped = (text: string) => text.trim().replace(/[!-/:-@[-`{-~]/g, '\\$&');
  const texts = paragraphs.flatMap((text) => (text ? escaped(text) : []));
  return new vscode.MarkdownString([`**${escaped(title)}**`, ...texts].join('\n\n'));
}

function cursorAt({ range: { start } }: Location): vscode.Range {
  return new vscode.Range(start.line, start.character, start.line, start.character);
}

/** What a click on a row does. */
export function opening(target: Location | string, viewColumn?: vscode.ViewColumn): vscode.Command {
  const parameters =
    typeof target === 'string'
      ? [vscode.Uri.parse(target)]
      : [vscode.Uri.parse(target.uri), { selection: cursorAt(target), viewColumn }];
  return { command: 'vscode.open', title: 'Open', arguments: parameters };
}

export async function open(target: Location | string, viewColumn?: vscode.ViewColumn): Promise<void> {
  const { command, arguments: parameters = [] } = opening(target, viewColumn);
  await vscode.commands.executeCommand(command, ...(parameters as unknown[]));
}

/** Why the server refuses a proposal, if it does. */
export function objection(proposal: Promise<unknown>): Promise<string | undefined> {
  return proposal.then(
    () => undefined,
    (error: unknown) => sentence(messageOf(error)),
  );
}
