import assert from 'node:assert/strict';
import fs from 'node:fs';

import { eventually } from '../eventually.mjs';

const mode = (slug, number) =>
  `  - { slug: ${slug}, name: A mode, roleDefinition: You help., whenToUse: Case ${number}., groups: [] }\n`;

/** The whole workspace, with `slug` for the mode in line 2 and `builtIn` for the one in line 3. */
function files(slug, builtIn = 'code') {
  return {
    '.roomodes': `customModes:\n${mode(slug, 1)}${mode(builtIn, 2)}`,
    [`.roo/rules-${slug}/own.md`]: `You are in \`${slug}\` mode.\n`,
    [`.roo/rules-${builtIn}/own.md`]: 'Use tabs.\n',
    '.roo/rules/all.md': `Switch to ${slug} mode: <mode_slug>${slug}</mode_slug>, or mode: ${slug}\n`,
    '.roo/rules/words.md': 'Ask for a review.\nThe database has an audit mode.\n',
  };
}

async function openWorkspace(ui, disk, folder, autoSave) {
  disk.configure({ 'security.workspace.trust.enabled': false });
  disk.write(`${folder}/.vscode/settings.json`, { 'files.autoSave': autoSave });
  for (const [name, text] of Object.entries(files('review'))) disk.write(`${folder}/${name}`, text);
  await ui.load({ folder: disk.path(folder) });
  await ui.open('.roomodes');
  await ui.see('.codelens-decoration a');
}

async function rename(ui, line, slug) {
  await ui.goToLine(line, 14);
  await ui.press('F2');
  await ui.find('.rename-box input:focus').fill(slug);
  await ui.press('Enter');
  await ui.seeText('.editor-instance .view-lines', new RegExp(`slug: ${slug}`));
}

/** Waits until the files on disk are exactly these, and nothing is unsaved. */
async function seeOnDisk(ui, disk, folder, expected) {
  await eventually(() => {
    const names = fs.readdirSync(disk.path(folder), { recursive: true }).filter((name) => /(\.md|modes)$/.test(name));
    assert.deepEqual(Object.fromEntries(names.map((name) => [name, disk.read(`${folder}/${name}`)])), expected);
  });
  await ui.seeNo('.tab.dirty');
}

/** Waits for the notice that ends a step, and returns to the modes file. */
async function seeNotice(ui, text) {
  await ui.seeNotification(text);
  await ui.clearNotifications();
  await ui.open('.roomodes');
}

export default {
  async 'a rename changes the mentions in prose, saves every file, and lists what it left'({ ui, disk, screenshot }) {
    await openWorkspace(ui, disk, 'manual', 'off');
    await rename(ui, 2, 'audit');
    await seeOnDisk(ui, disk, 'manual', files('audit'));
    await ui.notification('Renamed review to audit. Left 1 mention', 'Show Mentions');
    await ui.seeText('.peekview-widget .ref-tree', /Ask for a\s+review/);
    await screenshot('rename-leftovers');
    await ui.press('Escape');
    await ui.open('.roomodes');
  },

  async 'Undo and Redo of a rename reach the disk'({ ui, disk }) {
    await ui.press('Control+Z');
    await seeOnDisk(ui, disk, 'manual', files('review'));
    await seeNotice(ui, 'Renamed audit back to review');
    await ui.press('Control+Y');
    await seeOnDisk(ui, disk, 'manual', files('audit'));
    await seeNotice(ui, 'Renamed review to audit');
  },

  async 'a slug that is typed back changes other files only on request'({ ui, disk }) {
    await ui.goToLine(2, 13);
    await ui.press('Control+Shift+ArrowRight');
    await ui.type('review');
    await ui.seeNotification('some of its files still use audit');
    assert.ok(disk.has('manual/.roo/rules-audit'));
    await ui.notification('some of its files still use audit', 'Update Them');
    await seeOnDisk(ui, disk, 'manual', files('review'));
    await seeNotice(ui, 'Renamed audit back to review');
  },

  async 'Rename Back works for a mode that replaced a built-in one'({ ui, disk }) {
    await rename(ui, 3, 'coder');
    await seeOnDisk(ui, disk, 'manual', files('review', 'coder'));
    await ui.notification('Renamed code to coder', 'Rename Back');
    await seeOnDisk(ui, disk, 'manual', files('review'));
    await seeNotice(ui, 'Renamed coder back to code');
  },

  async 'a moved file is followed where its new name fits, and no front matter is broken'({ ui, disk }) {
    const skill = (path) => `---\nname: s\ndescription: Read docs/a.txt first.\n---\nSee [it][r].\n[r]: ${path}\n`;
    disk.write('moves/docs/a.txt', 'Start here.\n');
    disk.write('moves/.roo/skills/s/SKILL.md', skill('docs/a.txt'));
    await openWorkspace(ui, disk, 'moves', 'off');
    await ui.open('SKILL.md');
    await ui.see('.editor-instance .detected-link', 'docs/a.txt');
    await ui.open('docs/a.txt');
    await ui.command('File: Reveal Active File in Explorer View');
    await ui.see('.explorer-folders-view .monaco-list:focus .monaco-list-row.focused', 'a.txt');
    await ui.press('F2');
    await ui.find('.explorer-folders-view input:focus').fill('ADR 1: Start.txt');
    await ui.press('Enter');
    await ui.dialog(/wants to make refactoring changes/, 'OK');
    await eventually(() => assert.ok(disk.has('moves/docs/ADR 1: Start.txt')));
    await ui.command('File: Save All');
    const expected = skill('docs/ADR%201%3A%20Start.txt');
    await eventually(() => assert.equal(disk.read('moves/.roo/skills/s/SKILL.md'), expected));
  },

  async 'with Auto Save, an Undo that reverts only the modes file is finished'({ ui, disk }) {
    await openWorkspace(ui, disk, 'automatic', 'afterDelay');
    await rename(ui, 2, 'audit');
    await seeOnDisk(ui, disk, 'automatic', files('audit'));
    await seeNotice(ui, 'Renamed review to audit');
    // VS Code no longer undoes the rename across all files once one of them has changed.
    await ui.open('all.md');
    await ui.type('Be kind. ');
    await ui.open('.roomodes');
    await ui.press('Control+Z');
    const expected = files('review');
    expected['.roo/rules/all.md'] = `Be kind. ${expected['.roo/rules/all.md']}`;
    await seeOnDisk(ui, disk, 'automatic', expected);
    await ui.seeNotification('Renamed audit back to review');
  },

  async 'with Auto Save, Undo right after a rename restores everything'({ ui, disk }) {
    await openWorkspace(ui, disk, 'hasty', 'afterDelay');
    await rename(ui, 2, 'audit');
    await eventually(() => assert.ok(disk.has('hasty/.roo/rules-audit')));
    await ui.press('Control+Z');
    await ui.seeNotification('Renamed audit back to review');
    await seeOnDisk(ui, disk, 'hasty', files('review'));
  },
};
