// Finishes the rename of a mode, or its undo.
//
// VS Code does not save the edited files in a renamed folder, and its Undo reverts only the current file once another
// has changed on disk. Either way the mode would lose its rules, so the server is asked what is left to do.

import fs from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

import * as vscode from 'vscode';
import type { Location, WorkspaceEdit } from 'vscode-languageclient';

import type { RemainingWork, Rename } from '../protocol';
import type { Server } from '../server';
import { showingErrors } from '../ui';

/**
 * VS Code edits the text, moves the folders and reopens their files in separate steps, and does not say when it is
 * done, so it gets this long. An undo restores the text last. A rename waits for other extensions, and a redo does not.
 */
const TIMEOUT_MS = { undo: 2000, redo: 10_000, rename: 120_000, save: 10_000 };
/** The first interval at which the server is asked. Later ones are longer. */
const POLL_MS = 200;

export class Renames implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  /** The documents whose last change was an Undo or a Redo. */
  private readonly undone = new WeakSet<vscode.TextDocument>();
  /** The last report about each pair of slugs, for as long as VS Code may be working on it. */
  private readonly recent = new Map<string, { rename: Rename; finished: Promise<unknown> }>();

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      server.onDidRename(showingErrors(replacePreviews)),
      server.onDidRename(this.start.bind(this)),
      vscode.workspace.onDidRenameFiles(this.recheck.bind(this)),
      vscode.workspace.onDidOpenTextDocument(this.recheckIfRestored.bind(this)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
        if (reason !== undefined) this.undone.add(document);
        else if (contentChanges.length > 0) this.undone.delete(document);
        else this.recheckIfRestored(document);
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.recent.clear();
  }

  private start(rename: Rename): void {
    const [key, entry] = [keyOf(rename), { rename, finished: showingErrors(() => this.finish(rename))() }];
    this.recent.set(key, entry);
    void entry.finished.then(() => {
      setTimeout(() => {
        if (this.recent.get(key) === entry) this.recent.delete(key);
      }, TIMEOUT_MS.rename);
    });
  }

  /** After an Undo in the middle of a rename, VS Code goes on to move the folders and restore their unsaved text. */
  private async recheck(): Promise<void> {
    for (const [key, entry] of this.recent) {
      if (!entry.rename.isUndo) continue;
      await entry.finished;
      const remaining = await this.server.quietly(findRemaining(this.server, entry.rename));
      if (remaining?.edit && this.recent.get(key) === entry) this.start(entry.rename);
    }
  }

  private recheckIfRestored(document: vscode.TextDocument): void {
    if (document.isDirty && document !== vscode.window.activeTextEditor?.document) void this.recheck();
  }

  private async finish(rename: Rename): Promise<void> {
    const { folder, from, to, isUndo } = rename;
    const definition = await definitionOf(this.server, folder, to);
    const isByUndo = documentsAt(definition ? [definition.uri] : []).some((document) => this.undone.has(document));
    let remaining = await this.saveWhenEdited(rename, TIMEOUT_MS[isUndo ? 'undo' : isByUndo ? 'redo' : 'rename']);
    if (remaining?.edit) {
      // Undo and Redo are finished without asking. A slug that was typed, or checked out with git, may be deliberate.
      const warning = `The mode's slug is ${to}, but some of its files still use ${from}.`;
      if (!isByUndo && !(await vscode.window.showWarningMessage(warning, 'Update Them'))) return;
      // The files may have changed while the user was asked.
      remaining = await findRemaining(this.server, rename);
      if (remaining?.edit) await apply(this.server, remaining.edit);
    }
    remaining &&= await this.saveWhenEdited(rename, TIMEOUT_MS.save);
    if (!remaining) return;
    const names = remaining.unsaved.map((uri) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri)));
    if (names.length > 0) throw new Error(`the rename to ${to} is not on disk yet in ${names.join(', ')}`);
    await saveUnchanged();
    await announce(this.server, rename);
  }

  /**
   * Waits until the editor has made all changes, and saves them, because Roo reads the disk. Returns what is left after
   * `timeout`, or `null` if the slug has changed again.
   */
  private async saveWhenEdited(rename: Rename, timeout: number): Promise<RemainingWork | null> {
    for (let waited = 0; ; ) {
      // While a folder is being moved, the server can see it under both names, and fails.
      const request = findRemaining(this.server, rename);
      const remaining = waited < timeout ? await request.catch(() => undefined) : await request;
      if (remaining === null || this.recent.get(keyOf(rename))?.rename !== rename) return null;
      if (remaining) {
        if (waited >= timeout || (!remaining.edit && remaining.unsaved.length === 0)) return remaining;
        if (!remaining.edit) await Promise.all(documentsAt(remaining.unsaved).map(save));
      }
      const interval = POLL_MS + waited / 10;
      await sleep(interval);
      waited += interval;
    }
  }
}

function keyOf({ folder, from, to }: Rename): string {
  return JSON.stringify([folder, ...[from, to].sort()]);
}

function findRemaining(server: Server, { folder, from, to }: Rename): Promise<RemainingWork | null> {
  return server.request('roo-ls/finishRename', { uri: folder, from, to });
}

async function definitionOf(server: Server, folder: string, slug: string): Promise<Location | undefined> {
  const { modes } = await server.request('roo-ls/modes', { uri: folder });
  return modes.find((mode) => mode.slug === slug)?.location ?? undefined;
}

function documentsAt(files: string[]): vscode.TextDocument[] {
  const uris = new Set(files.map((file) => vscode.Uri.parse(file).toString()));
  return vscode.workspace.textDocuments.filter((document) => uris.has(document.uri.toString()));
}

/** An Undo during a save can leave a changed document marked as saved. Only `workspace.save` writes it then. */
async function save(document: vscode.TextDocument): Promise<unknown> {
  const saving = document.isDirty ? document.save() : vscode.workspace.save(document.uri);
  // Auto Save may have saved and closed it meanwhile. Whether it is on disk is checked afterwards.
  return saving.then(undefined, () => undefined);
}

/** A file that was edited, moved and edited back is marked as unsaved, although its text is on disk. */
async function saveUnchanged(): Promise<void> {
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    const onDisk = await fs.readFile(document.uri.fsPath, 'utf8').catch(() => undefined);
    if (onDisk === document.getText()) await save(document);
  }
}

async function apply(server: Server, edit: WorkspaceEdit): Promise<void> {
  const converted = await (await server.converter()).asWorkspaceEdit(edit);
  if (!(await vscode.workspace.applyEdit(converted, { isRefactoring: true }))) {
    throw new Error('VS Code could not apply the rename of the mode');
  }
}

async function replacePreviews({ previews }: Rename): Promise<void> {
  const targets = new Map(previews.map(({ uri, target }) => [vscode.Uri.parse(uri).toString(), target]));
  const targetOf = ({ input }: vscode.Tab) => input instanceof vscode.TabInputText && targets.get(input.uri.toString());
  const outdated = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(targetOf);
  for (const tab of outdated()) {
    const options = { viewColumn: tab.group.viewColumn, preserveFocus: true, preview: false };
    await vscode.window.showTextDocument(vscode.Uri.parse(targetOf(tab) as string), options);
  }
  await vscode.window.tabGroups.close(outdated(), true);
}

async function announce(server: Server, rename: Rename): Promise<void> {
  const { from, to, isUndo, leftovers } = rename;
  if (isUndo) {
    void vscode.window.showInformationMessage(`Renamed ${from} back to ${to}.`);
    return;
  }
  const count = leftovers.length === 1 ? '1 mention' : `${leftovers.length} mentions`;
  const left = leftovers.length > 0 ? ` Left ${count} of “${from}” unchanged, which may not mean the mode.` : '';
  const choices = leftovers.length > 0 ? ['Show Mentions', 'Rename Back'] : ['Rename Back'];
  const choice = await vscode.window.showInformationMessage(`Renamed ${from} to ${to}.${left}`, ...choices);
  if (choice === 'Rename Back') await renameBack(server, rename);
  if (choice === 'Show Mentions') await showMentions(server, rename);
}

async function showMentions(server: Server, { leftovers }: Rename): Promise<void> {
  const converter = await server.converter();
  const locations = leftovers.map((location) => converter.asLocation(location));
  const [first] = locations;
  await vscode.commands.executeCommand('editor.action.peekLocations', first?.uri, first?.range.start, locations);
}

async function renameBack(server: Server, { folder, from, to }: Rename): Promise<void> {
  const place = await definitionOf(server, folder, to);
  const at = place && { textDocument: { uri: place.uri }, position: place.range.start };
  const edit = at && (await server.request('textDocument/rename', { ...at, newName: from }));
  if (!edit) throw new Error(`there is no mode \`${to}\` any more`);
  await apply(server, edit);
}
