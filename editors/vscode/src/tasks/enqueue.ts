// The Enqueue Task commands. They ask for what is missing, queue the task, and offer to open its briefing.

import * as vscode from 'vscode';

import { pickExpert, pickFolder } from '../pick';
import type { Link } from '../protocol';
import type { Server } from '../server';
import { Row } from '../tree';
import { areSaved, messageOf, open, withoutLinks, showingErrors, sentence, titleIn } from '../ui';
import type { Handler } from '../ui';

const TITLE = 'Enqueue Task';

interface NewTask {
  mode: string;
  goal?: string;
  links: Link[];
  folder?: string;
}

/** The last goal that the server refused. The next input box for a goal starts with it. */
let refusedGoal: string | undefined;

export function enqueueCommands(server: Server): Record<string, Handler> {
  server.intercept(
    'roo-ls.enqueue',
    showingErrors(async (task: NewTask) => ((await areLinksSaved(task.links)) ? enqueue(server, task) : undefined)),
  );
  return {
    askAndEnqueue: ({ links }: { links: Link[] }) => enqueueWithLinks(server, links),
    enqueueTask: () => enqueueWithLinks(server, editorLinks()),
    enqueueFiles: (clicked: vscode.Uri, selected: vscode.Uri[] = []) => {
      const links = (selected.length > 0 ? selected : [clicked]).map((uri) => ({ uri: uri.toString() }));
      return enqueueWithLinks(server, links);
    },
    enqueueGoal: (origin: unknown) => enqueueWithLinks(server, [], origin instanceof Row ? origin.folder : undefined),
  };
}

/** Returns links to the selections in the active editor, or else to its whole file. */
function editorLinks(): Link[] {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !vscode.workspace.getWorkspaceFolder(editor.document.uri)) return [];
  const uri = editor.document.uri.toString();
  const position = ({ line, character }: vscode.Position) => ({ line, character });
  const ranges = editor.selections.filter((selection) => !selection.isEmpty);
  if (ranges.length === 0) return [{ uri }];
  return ranges.map(({ start, end }) => ({ uri, range: { start: position(start), end: position(end) } }));
}

async function enqueueWithLinks(server: Server, links: Link[], folder?: string): Promise<void> {
  const uri = folder ?? links[0]?.uri ?? (await pickFolder(server, ({ hasTeam }) => hasTeam));
  if (uri !== undefined && (await areLinksSaved(links))) await askForTask(server, uri, links);
}

function areLinksSaved(links: Link[] = []): Promise<boolean> {
  const files = links.map(({ uri }) => uri);
  return areSaved(files, 'The task links to it, and the expert reads what is on disk.');
}

async function askForTask(server: Server, folder: string, links: Link[]): Promise<void> {
  const title = titleIn(folder, TITLE);
  const mode = await pickExpert(server, folder, `${title} (1/2)`);
  if (mode === undefined) return;
  const files = new Set(links.map(({ uri }) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri), false)));
  const linked = files.size > 0 ? ` The briefing will link to ${[...files].join(', ')}.` : '';
  const goal = await vscode.window.showInputBox({
    title: `${title} (2/2)`,
    prompt: withoutLinks(`What should ${mode} do?${linked}`),
    placeHolder: 'The goal, in a sentence',
    value: refusedGoal,
    ignoreFocusOut: true,
    validateInput: (typed) => (typed.trim() ? undefined : 'A task needs a goal.'),
  });
  refusedGoal = goal;
  if (goal === undefined) return;
  try {
    await enqueue(server, { folder, links, mode, goal });
    refusedGoal = undefined;
  } catch (error) {
    const refusal = `${sentence(messageOf(error))} Your goal is kept for the next Enqueue Task.`;
    const ways = links.length > 0 ? ['Enqueue Without Links'] : [];
    if (await vscode.window.showErrorMessage(refusal, ...ways)) await askForTask(server, folder, []);
  }
}

async function enqueue(server: Server, task: NewTask): Promise<unknown> {
  const result = (await server.execute('roo-ls.enqueue', task)) as { briefing: string };
  void vscode.window
    .showInformationMessage(withoutLinks(`The task is queued for ${task.mode}.`), 'Open Briefing')
    .then((choice) => choice && open(result.briefing));
  return result;
}
