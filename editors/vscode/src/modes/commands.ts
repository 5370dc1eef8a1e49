// The commands that create a mode, a rule or an initial configuration. The server computes all names and edits.

import * as vscode from 'vscode';

import { pickFolder, pickModeOrAll, pickTargetFolder } from '../pick';
import type { Folder, Proposal } from '../protocol';
import type { Server } from '../server';
import { Row, onRow } from '../tree';
import { validationError, open, showRemarks, titleIn, withoutLinks } from '../ui';
import type { Handler } from '../ui';
import { ModeRow } from './view';

export function modeCommands(server: Server): Record<string, Handler> {
  return {
    newMode: (origin: unknown) => newMode(server, origin),
    // The button in the view's title receives the focused row, which the user did not choose, so its mode is ignored.
    newRule: (origin: unknown) => newRule(server, origin),
    newRuleForMode: onRow((row: ModeRow) => newRule(server, row, row)),
    goToDefinition: onRow(({ mode }: ModeRow) => mode.location && open(mode.location)),
    init: () => init(server, false),
    initTeam: (origin: unknown) => init(server, true, origin instanceof Row ? origin.folder : origin),
  };
}

async function newMode(server: Server, origin: unknown): Promise<void> {
  const uri = await pickTargetFolder(server, origin);
  if (uri === undefined) return;
  const step = (number: number) => ({ title: `${titleIn(uri, 'New Mode')} (${number}/4)`, ignoreFocusOut: true });

  const name = await vscode.window.showInputBox({
    ...step(1),
    prompt: "The name in Roo's mode picker",
    placeHolder: 'Security Review',
    validateInput: (typed) =>
      validate(server.request('roo-ls/newMode', { uri, name: typed }), ({ slug }) => `Its slug will be ${slug ?? ''}.`),
  });
  if (name === undefined) return;
  const roleDefinition = await vscode.window.showInputBox({
    ...step(2),
    prompt: 'Who is the model in this mode?',
    placeHolder: 'You review changes for security flaws.',
  });
  if (roleDefinition === undefined) return;
  const whenToUse = await vscode.window.showInputBox({
    ...step(3),
    prompt: 'When should other modes hand work to this one?',
    placeHolder: 'Use before merging a change that handles user input.',
  });
  if (whenToUse === undefined) return;
  const offered = (await server.request('roo-ls/modes', { uri })).groups;
  const picked = await vscode.window.showQuickPick(
    offered.map((group, index) => ({ label: group.name, description: group.meaning, picked: index === 0 })),
    { ...step(4), placeHolder: 'Which tools may it use?', canPickMany: true },
  );
  if (picked === undefined) return;

  const groups = picked.map((group) => group.label);
  await applyProposal(server, await server.request('roo-ls/newMode', { uri, name, roleDefinition, whenToUse, groups }));
}

async function newRule(server: Server, origin: unknown, chosen?: ModeRow): Promise<void> {
  const uri = chosen?.folder ?? (await pickTargetFolder(server, origin));
  if (uri === undefined) return;
  const audience = chosen ?? (await pickModeOrAll(server, uri, titleIn(uri, 'New Rule'), 'Who is the rule for?'));
  if (audience === undefined) return;
  const mode = audience.mode?.slug;
  const propose = (title: string) => server.request('roo-ls/newRule', { uri, mode, title });
  const title = await vscode.window.showInputBox({
    title: titleIn(uri, `New Rule for ${mode ?? 'All Modes'}`),
    prompt: 'What is the rule about? Its file is named after this.',
    placeHolder: 'Error handling',
    ignoreFocusOut: true,
    validateInput: (typed) => validate(propose(typed), ({ path }) => `Its file will be ${path}.`),
  });
  if (title !== undefined) await applyProposal(server, await propose(title));
}

/** Shows the server's reason for refusing a name, or else what the name turns into. */
async function validate(
  proposal: Promise<Proposal>,
  describe: (proposal: Proposal) => string,
): Promise<string | vscode.InputBoxValidationMessage> {
  const severity = vscode.InputBoxValidationSeverity.Info;
  return (await validationError(proposal)) ?? { message: withoutLinks(describe(await proposal)), severity };
}

async function applyProposal(server: Server, { edit, path, location }: Proposal): Promise<void> {
  const converter = await server.converter();
  const uri = converter.asUri(location.uri);
  const wasDirty = vscode.workspace.textDocuments.some((at) => at.isDirty && at.uri.toString() === uri.toString());
  const isApplied = await vscode.workspace.applyEdit(await converter.asWorkspaceEdit(edit));
  if (!isApplied) throw new Error(`cannot change ${path}`);
  const selection = converter.asRange(location.range);
  const { document } = await vscode.window.showTextDocument(uri, { selection, preview: false });
  // Roo reads the disk, so save the file, unless that would also save the user's own unsaved changes.
  if (!wasDirty) await document.save();
}

async function init(server: Server, team: boolean, named?: unknown): Promise<void> {
  const lacks = (folder: Folder) => (team ? !folder.hasExperts : !folder.isConfigured);
  const uri = typeof named === 'string' ? named : await pickFolder(server, lacks);
  if (uri === undefined) return;
  const result = await server.request('roo-ls/init', { uri, team });
  showRemarks(result.written.length > 0 ? result.remarks : ['there is nothing to add', ...result.remarks]);
  if (result.open) await open(result.open);
}
