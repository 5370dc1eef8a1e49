import assert from 'node:assert/strict';
import { basename, dirname } from 'node:path';

import { eventually } from '../eventually.mjs';

const colorOf = (row) => row.locator('.label-name').evaluate((label) => globalThis.getComputedStyle(label).color);

export default {
  async 'the Modes view lists modes, sources in load order, and skipped files in grey'({ ui, disk }) {
    const { tokens, sources } = JSON.parse(disk.cli('preview', 'rooroo-developer', '--format=json'));
    await ui.setExpanded(ui.pane('Tasks').locator('.pane-header'), false);
    await ui.setExpanded(ui.row('Modes', /^rooroo-developer/), true);
    const rows = [
      `rooroo-developer ?${tokens.toLocaleString('en')} tokens · project · read, edit, command, mcp`,
      ...sources.map(({ path, tokens: own }) => {
        return `${basename(path)} ?${own} tokens · ${Math.round((own * 100) / tokens)}% · ${dirname(path)}.*`;
      }),
      '.roorules-rooroo-developer ?skipped: .* takes precedence',
    ];
    await ui.seeRows('Modes', new RegExp(rows.join('\n')));
    await ui.seeRows('Modes', /^ask ?\d+ tokens · built-in · read, mcp$/m);
    await eventually(async () => {
      assert.notEqual(await colorOf(ui.row('Modes', 'skipped:')), await colorOf(ui.row('Modes', '01-task.md')));
    });
  },

  async 'a source opens its file, and a mode its preview and its definition'({ ui }) {
    await ui.row('Modes', '03-report.md').click();
    await ui.seeTab('03-report.md');
    await ui.seeText('.editor-instance .view-lines', /Your report/);
    await ui.clickAction(ui.row('Modes', /^rooroo-analyzer/), 'Preview Instructions');
    await ui.see('.tab.active', 'rooroo-analyzer.md');
    await ui.seeText('.editor-instance .view-lines', /rules-rooroo-analyzer/);
    await ui.contextMenu(ui.row('Modes', /^rooroo-analyzer/), 'Go to Definition');
    await ui.seeFocusIn('.roomodes');
    await ui.see('[id="roo-ls.roo-ls.mode"]', 'rooroo-analyzer');
    await ui.closeEditors();
  },

  async 'New Mode adds to .roomodes, and refuses a name that is taken'({ ui, disk }) {
    const before = disk.read('shop/.roomodes');
    await ui.clickAction(ui.pane('Modes').locator('.pane-header'), 'New Mode');
    await ui.fill('New Mode (1/4)', 'Rooroo Planner');
    await ui.see('.quick-input-message', 'There is a mode `rooroo-planner` already');
    await ui.fill('New Mode (1/4)', 'Sécurité');
    await ui.see('.quick-input-message', 'Its slug will be securite.');
    await ui.enter('New Mode (1/4)', 'Review');
    await ui.enter('New Mode (2/4)', 'You review: nothing else.');
    await ui.enter('New Mode (3/4)', 'Use before a merge.');
    await ui.pick('Which tools', 'command');
    await ui.find('.quick-input-action .monaco-button', 'OK').click();
    await ui.seeRows('Modes', /^review ?\d+ tokens · project · read, command$/m);
    await eventually(() => {
      const added = JSON.parse(disk.cli('modes', '--format=json')).modes.find((mode) => mode.slug === 'review');
      assert.deepEqual([added.roleDefinition, added.whenToUse], ['You review: nothing else.', 'Use before a merge.']);
    });
    assert.ok(disk.read('shop/.roomodes').startsWith(before));
  },

  async "New Rule makes the next file of a mode's folder"({ ui, disk }) {
    await ui.clickAction(ui.row('Modes', /^review/), 'New Rule');
    await ui.fill('New Rule for review', 'Tone');
    await ui.see('.quick-input-message', 'Its file will be .roo/rules-review/01-tone.md');
    await ui.enter('New Rule for review', 'Tone of voice');
    await ui.seeFocusIn('01-tone-of-voice.md');
    await eventually(() =>
      assert.equal(disk.read('shop/.roo/rules-review/01-tone-of-voice.md'), '# Tone of voice\n\n'),
    );
    await ui.seeNo('.tab.dirty');
    await ui.closeEditors();
  },

  async 'a modes file that Roo refuses takes the place of its modes'({ ui, disk }) {
    const good = disk.read('shop/.roomodes');
    disk.write('shop/.roomodes', good.replace('slug: review', 'slug: re view'));
    await ui.seeRows('Modes', /^\.roomodes ?Roo will load none of the 7 modes in this file\narchitect/);
    disk.write('shop/.roomodes', good);
    await ui.seeRows('Modes', /^rooroo-navigator/);
    await ui.setExpanded(ui.pane('Tasks').locator('.pane-header'), true);
  },
};
