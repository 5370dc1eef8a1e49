// Shows the transcript of a task's agents as a read-only document, which grows while they work.

import * as vscode from 'vscode';

import type { Server } from '../server';
import { onRow } from '../tree';
import type { Handler } from '../ui';
import type { TaskRow } from './rows';
import type { Teams } from './teams';

const SCHEME = 'roo-transcript';

export function transcriptCommands(): Record<string, Handler> {
  return {
    showTranscript: onRow(({ folder, task: { taskId } }: TaskRow) => {
      const path = `/${(taskId ?? '').replaceAll('/', '_')}.log`;
      const uri = vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify({ uri: folder, taskId }) });
      return vscode.window.showTextDocument(uri);
    }),
  };
}

export function provideTranscripts(server: Server, teams: Teams): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const provideTextDocumentContent = async ({ query }: vscode.Uri) =>
    (await server.request('roo-ls/transcript', JSON.parse(query) as { uri: string; taskId: string })).text;
  const provider = { onDidChange: changed.event, provideTextDocumentContent };
  return [
    vscode.Disposable.from(changed),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, provider),
    teams.onDidLoad(() => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) changed.fire(uri);
    }),
  ];
}
