// "Enqueue Task", from wherever it starts: ask for what is missing, queue the task, and offer its briefing.

import * as vscode from 'vscode';

import { pickExpert, pickFolder } from '../pick';
import type { Expert, Link } from '../protocol';
import type { Server } from '../server';
import { Row } from '../tree';
import { open, plain, reporting } from '../ui';
import type { Handler } from '../ui';

const TITLE = 'Enqueue Task';

export function enqueueCommands(server: Server): Record<string, Handler> {
  server.intercept(
    'roo-ls.enqueue',
    reporting((task: { mode: string }) => enqueue(server, task)),
  );
  return {
    askAndEnqueue: ({ links, experts }: { links: Link[]; experts: Expert[] }) => ask(server, { links }, experts),
    enqueueTask: () => about(server, editorLinks()),
    enqueueFiles: (clicked: vscode.Uri, selected: vscode.Uri[] = []) => {
      const links = (selected.length > 0 ? selected : [clicked]).map((uri) => ({ uri: uri.toString() }));
      return about(server, links);
    },
    enqueueGoal: (origin: unknown) => about(server, [], origin instanceof Row ? origin.folder : undefined),
  };
}

/** What is selected in the active editor, or else its whole file. */
function editorLinks(): Link[] {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !vscode.workspace.getWorkspaceFolder(editor.document.uri)) return [];
  const uri = editor.document.uri.toString();
  const position = ({ line, character }: vscode.Position) => ({ line, character });
  const ranges = editor.selections.filter((selection) => !selection.isEmpty);
  if (ranges.length === 0) return [{ uri }];
  return ranges.map(({ start, end }) => ({ uri, range: { start: position(start), end: position(end) } }));
}

async function about(server: Server, links: Link[], folder?: string): Promise<void> {
  const uri = folder ?? links[0]?.uri ?? (await pickFolder(server, ({ hasTeam }) => hasTeam));
  if (uri !== undefined) await ask(server, { folder: uri, links }, await server.request('roo-ls/experts', { uri }));
}

async function ask(server: Server, subject: { folder?: string; links: Link[] }, experts: Expert[]): Promise<void> {
  const mode = await pickExpert(experts, `${TITLE} (1/2)`);
  if (mode === undefined) return;
  const files = new Set(subject.links.map(({ uri }) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri), false)));
  const linked = files.size > 0 ? ` The briefing will link to ${[...files].join(', ')}.` : '';
  const goal = await vscode.window.showInputBox({
    title: `${TITLE} (2/2)`,
    prompt: plain(`What should ${mode} do?${linked}`),
    placeHolder: 'The goal, in a sentence',
    ignoreFocusOut: true,
    validateInput: (typed) => (typed.trim() ? undefined : 'A task needs a goal.'),
  });
  if (goal !== undefined) await enqueue(server, { ...subject, mode, goal });
}

async function enqueue(server: Server, task: { mode: string; goal?: string }): Promise<unknown> {
  const result = (await server.execute('roo-ls.enqueue', task)) as { briefing: string };
  void vscode.window
    .showInformationMessage(plain(`The task is queued for ${task.mode}.`), 'Open Briefing')
    .then((choice) => choice && open(result.briefing));
  return result;
}
