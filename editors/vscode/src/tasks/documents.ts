// Read-only documents: the transcript of a task, which grows while its agents work, and fixed texts.

import { createHash } from 'node:crypto';

import * as vscode from 'vscode';

import type { Server } from '../server';
import { onRow } from '../tree';
import type { Handler } from '../ui';
import type { TaskRow } from './rows';
import type { Teams } from './teams';

const TRANSCRIPT_SCHEME = 'roo-transcript';
const TEXT_SCHEME = 'roo-text';

/** The fixed texts that are open, by their hash. */
const texts = new Map<string, string>();

/** The ending of `name` chooses the language. */
export async function showText(name: string, text: string, options?: vscode.TextDocumentShowOptions): Promise<void> {
  const query = createHash('sha256').update(`${name}\n${text}`).digest('hex');
  texts.set(query, text);
  await vscode.window.showTextDocument(vscode.Uri.from({ scheme: TEXT_SCHEME, path: `/${name}`, query }), options);
}

export function transcriptCommands(): Record<string, Handler> {
  return {
    showTranscript: onRow(({ folder, task: { taskId } }: TaskRow) => {
      const path = `/${(taskId ?? '').replaceAll('/', '_')}.log`;
      const uri = vscode.Uri.from({ scheme: TRANSCRIPT_SCHEME, path, query: JSON.stringify({ uri: folder, taskId }) });
      return vscode.window.showTextDocument(uri);
    }),
  };
}

export function provideDocuments(server: Server, teams: Teams): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const provideTextDocumentContent = async ({ query }: vscode.Uri) =>
    (await server.request('roo-ls/transcript', JSON.parse(query) as { uri: string; taskId: string })).text;
  const transcripts = { onDidChange: changed.event, provideTextDocumentContent };
  const fixed = { provideTextDocumentContent: ({ query }: vscode.Uri) => texts.get(query) ?? '' };
  return [
    vscode.Disposable.from(changed),
    vscode.workspace.registerTextDocumentContentProvider(TRANSCRIPT_SCHEME, transcripts),
    vscode.workspace.registerTextDocumentContentProvider(TEXT_SCHEME, fixed),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === TEXT_SCHEME && texts.delete(uri.query)),
    teams.onDidLoad(() => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === TRANSCRIPT_SCHEME) changed.fire(uri);
    }),
  ];
}
