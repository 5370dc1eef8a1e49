// The commands that create a skill or a slash command. The server names the file and writes it.

import * as vscode from 'vscode';

import { pickModeOrAll, pickTargetFolder } from '../pick';
import type { Written } from '../protocol';
import type { Server } from '../server';
import { validationError, open, titleIn } from '../ui';
import type { Handler } from '../ui';

const SKILL = {
  command: 'roo-ls.newSkill',
  title: 'New Skill',
  name: { prompt: "The skill's name. Its folder is named after this.", placeHolder: 'release-notes' },
  description: { prompt: 'When should the model use it?', placeHolder: 'Use when asked for the notes of a release.' },
};

const COMMAND = {
  command: 'roo-ls.newCommand',
  title: 'New Command',
  name: { prompt: 'What you will type after the slash', placeHolder: 'fix-tests' },
  description: { prompt: 'What does it do? Roo shows this in its menu.', placeHolder: 'Fix the failing tests.' },
};

export function promptCommands(server: Server): Record<string, Handler> {
  return {
    addSkill: async (origin: unknown) => {
      const uri = await pickTargetFolder(server, origin);
      if (uri === undefined) return;
      const audience = await pickModeOrAll(server, uri, titleIn(uri, SKILL.title), 'Who is offered the skill?');
      if (audience) await create(server, SKILL, { uri, mode: audience.mode?.slug });
    },
    addCommand: async (origin: unknown) => {
      const uri = await pickTargetFolder(server, origin);
      if (uri !== undefined) await create(server, COMMAND, { uri });
    },
  };
}

async function create(server: Server, kind: typeof SKILL, place: { uri: string; mode?: string }): Promise<void> {
  const step = (number: number) => ({ title: `${titleIn(place.uri, kind.title)} (${number}/2)`, ignoreFocusOut: true });
  const validate = (typed: object) =>
    validationError(server.execute(kind.command, { ...place, ...typed, dryRun: true }));
  const name = await vscode.window.showInputBox({
    ...step(1),
    ...kind.name,
    validateInput: (typed) => validate({ name: typed }),
  });
  if (name === undefined) return;
  const description = await vscode.window.showInputBox({
    ...step(2),
    ...kind.description,
    validateInput: (typed) => validate({ name, description: typed }),
  });
  if (description === undefined) return;
  const result = (await server.execute(kind.command, { ...place, name, description })) as Written;
  if (result.open) await open(result.open);
}
