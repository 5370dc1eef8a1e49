import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';

/** Waits until `count` windows have started up. Each activates this built-in extension last of all. */
const seeWindows = (disk, count) => eventually(() => assert.equal(disk.activations('vscode.debug-auto-launch'), count));

export default {
  async 'outside a Roo workspace the extension sleeps until its view is opened'({ ui, disk, screenshot }) {
    const before = disk.activations();
    const place = { workspace: disk.path('both.code-workspace') };
    // code-server reads a workspace file and its cached copy at once. Without a copy, it may end up with no folders.
    await ui.visit(place);
    await seeWindows(disk, before + 1);
    await eventually(() => assert.match(disk.cachedWorkspaces().join(), /blank/));

    await ui.load(place);
    await seeWindows(disk, before + 2);
    assert.equal(disk.activations(), before);
    await ui.showContainer('roo-ls');
    await ui.see('.welcome-view-content', 'no Roo configuration yet');
    await eventually(() => assert.equal(disk.activations(), before + 1));
    await screenshot('welcome');
  },

  async 'the welcome content starts a configuration and a team'({ ui, disk }) {
    await ui.find('.welcome-view-content .monaco-button', 'Initialize Workspace').click();
    await ui.seeFocusIn('01-project.md');
    await ui.seeRows('Modes', /^architect/);
    assert.ok(disk.has('blank/.roo/roo-ls.yaml'));
    await ui.find('.welcome-view-content .monaco-button', 'Add the Team').click();
    await ui.seeRows('Modes', /^rooroo-navigator/);
    await ui.see('.welcome-view-content', 'The queue is empty');
    assert.deepEqual(disk.queue('blank'), []);
  },

  async 'each folder of a workspace has its own modes and tasks'({ ui, disk, screenshot }) {
    disk.write('both.code-workspace', { folders: [{ path: 'blank' }, { path: 'shop' }] });
    await ui.seeRows('Modes', /^shop\nrooroo-/m);
    await ui.setExpanded(ui.row('Modes', /^blank/), false);
    await ui.seeRows('Modes', /^blank\nshop\n(rooroo-.*\n){6}review/);
    await ui.clickAction(ui.row('Modes', /^review/), 'Preview Instructions');
    await ui.seeText('.monaco-editor[data-uri^="roo-preview:"] .view-lines', /Tone of voice/);

    const others = disk.queue('shop');
    await ui.clickAction(ui.pane('Tasks').locator('.pane-header'), 'Enqueue Task');
    await ui.pick('Which folder?', 'blank');
    await ui.pick('Which expert?', 'rooroo-developer');
    await ui.enter('Enqueue Task in blank (2/2)', 'Say hello');
    await ui.seeRows('Tasks', /^blank\nQueue\nSay hello.*\nshop\nQueue\nStore a reason/);
    assert.deepEqual([disk.queue('blank').length, disk.queue('shop')], [1, others]);
    await screenshot('folders');
  },

  async 'Import Mode asks for the folder, although a file of another is open'({ ui, disk }) {
    disk.write('blank/review.yaml', disk.cli('export', 'review'));
    await ui.open('shop/.roomodes');
    await ui.command('roo-ls: Import Mode…');
    await ui.see('.quick-input-list .monaco-list-row.focused', /^shop/);
    await ui.pick('Which folder?', 'blank');
    await ui.see('.quick-input-title', 'Import Mode in blank');
    await ui.find('.quick-input-list .monaco-list-row .label-name', 'review.yaml').click();
    await eventually(() => assert.match(disk.read('blank/.roomodes'), /slug: review/));
  },

  async 'a folder that leaves the workspace leaves the views'({ ui, disk }) {
    disk.write('both.code-workspace', { folders: [{ path: 'blank' }] });
    await ui.seeRows('Tasks', /^Queue\nSay hello.*$/);
  },
};
