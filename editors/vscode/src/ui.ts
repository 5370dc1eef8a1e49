// Small things that every part of the extension shows in the same way.

import * as vscode from 'vscode';
import type { Location } from 'vscode-languageclient';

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
export function opening(target: Location | string): vscode.Command {
  const parameters =
    typeof target === 'string'
      ? [vscode.Uri.parse(target)]
      : [vscode.Uri.parse(target.uri), { selection: cursorAt(target) }];
  return { command: 'vscode.open', title: 'Open', arguments: parameters };
}

export async function open(target: Location | string): Promise<void> {
  const { command, arguments: parameters = [] } = opening(target);
  await vscode.commands.executeCommand(command, ...(parameters as unknown[]));
}
