import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';

const SOURCE = 'shop/orders.py';

/** Waits for the last task of the queue to be this one, and returns its briefing. */
function briefingOf(disk, mode, goal) {
  return eventually(() => {
    const task = disk.queue().at(-1);
    assert.equal(task.suggested_mode, mode);
    assert.match(task.goal_for_expert, goal);
    return disk.read(`shop/${task.context_file_path}`);
  });
}

async function describe(ui, mode, goal) {
  await ui.pick('Which expert?', mode);
  await ui.enter('Enqueue Task (2/2)', goal);
}

const lineOf = (disk, text) =>
  disk
    .read(`shop/${SOURCE}`)
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;

export default {
  async 'the light bulb queues a TODO, and the notice opens the briefing'({ ui, disk }) {
    const line = lineOf(disk, 'TODO');
    await ui.open(SOURCE);
    // The bulb does not show in the indentation.
    await ui.goToLine(line, 12);
    await ui.lightBulb('Enqueue for rooroo-developer');
    assert.ok((await briefingOf(disk, 'rooroo-developer', /running total/i)).includes(`(${SOURCE}#L${line}`));
    await ui.notification('queued for rooroo-developer', 'Open Briefing');
    await ui.seeFocusIn('context.md');
    await ui.clearNotifications();
    await ui.seeRows('Tasks', /running total/);
  },

  async 'the light bulb asks for the expert and the goal of a selection'({ ui, disk, screenshot }) {
    const line = lineOf(disk, 'def charge');
    await ui.closeEditors();
    await ui.open(SOURCE);
    await ui.goToLine(line);
    // The file has opened where it was left, at the TODO.
    await ui.seeNoLightBulb();
    await ui.selectThrough(line + 3);
    await ui.lightBulb('Enqueue task…');
    await ui.see('.quick-input-list .monaco-list-row', 'adds, fixes or restructures code');
    await screenshot('vscode-enqueue', { isForManual: true });
    await describe(ui, 'rooroo-analyzer', 'Can a "charge" overflow?');
    const briefing = await briefingOf(disk, 'rooroo-analyzer', /^Can a "charge" overflow\?$/);
    assert.ok(briefing.includes(`(${SOURCE}#L${line}-L${line + 3})`));
    assert.doesNotMatch(briefing, /def charge/);
  },

  async "the editor's context menu and the palette queue the selection or the file"({ ui, disk }) {
    await ui.contextMenu(ui.find('.editor-instance .view-line', 'ValueError').getByText('ValueError'), 'Enqueue Task');
    await describe(ui, 'rooroo-documenter', 'Document charges');
    assert.match(await briefingOf(disk, 'rooroo-documenter', /^Document charges$/), /orders\.py#L\d+-L\d+\)/);

    await ui.goToLine(1);
    await ui.command('roo-ls: Enqueue Task…');
    await describe(ui, 'rooroo-developer', 'Add type checks');
    assert.ok((await briefingOf(disk, 'rooroo-developer', /^Add type checks$/)).includes(`(${SOURCE})`));
    await ui.closeEditors();
  },

  async "the explorer's context menu queues a file"({ ui, disk }) {
    await ui.showContainer('Explorer');
    // A menu would be closed by the focus, if that came later.
    await ui.see('.explorer-folders-view:focus-within');
    await ui.contextMenu(ui.find('.explorer-folders-view .monaco-list-row', 'README.md'), 'Enqueue Task');
    await describe(ui, 'rooroo-documenter', 'Shorten this');
    assert.ok((await briefingOf(disk, 'rooroo-documenter', /^Shorten this$/)).includes('(README.md)'));
    await ui.showContainer('roo-ls');
    await ui.seeRows('Tasks', /^Shorten this/m);
    await ui.clearNotifications();
  },
};
