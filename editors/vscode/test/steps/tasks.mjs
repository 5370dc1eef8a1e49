import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';

const QUEUE = 'shop/.rooroo/queue.jsonl';
const GOALS = { add: 'Add Ledger.refund', store: 'Store a reason', describe: 'Describe refunds' };

/** Waits until the disk and the view both have these tasks in this order. */
async function seeQueue(ui, disk, ...goals) {
  const stored = () =>
    disk.queue().map((task) => Object.values(GOALS).find((goal) => task.goal_for_expert.startsWith(goal)));
  await eventually(() => assert.deepEqual(stored(), goals));
  await ui.seeRows('Tasks', new RegExp(`^Queue\n${goals.map((goal) => `${goal}.*\n`).join('')}Recent`, 'm'));
}

export default {
  async 'the Tasks view shows the queue and recent outcomes, and opens a briefing'({ ui, disk }) {
    await ui.setExpanded(ui.pane('Modes').locator('.pane-header'), false);
    await seeQueue(ui, disk, GOALS.add, GOALS.store, GOALS.describe);
    await ui.seeRows('Tasks', /^Recent\n.*done · rooroo-analyzer$/m);
    await ui.row('Tasks', GOALS.store).click();
    await ui.seeTab('context.md');
    await ui.seeText('.editor-instance .view-lines', /Store a reason/);
    await ui.see('[id="roo-ls.roo-ls.mode"]', 'rooroo-developer');
    await ui.closeEditors();
  },

  async 'tasks are reordered by button and by dragging'({ ui, disk }) {
    await ui.clickAction(ui.row('Tasks', GOALS.describe), 'Move Up');
    await seeQueue(ui, disk, GOALS.add, GOALS.describe, GOALS.store);
    await ui.clickAction(ui.row('Tasks', GOALS.add), 'Move Down');
    await seeQueue(ui, disk, GOALS.describe, GOALS.add, GOALS.store);
    await ui.drag(ui.row('Tasks', GOALS.describe), ui.row('Tasks', GOALS.store));
    await seeQueue(ui, disk, GOALS.add, GOALS.store, GOALS.describe);
  },

  async 'a task is assigned to another expert'({ ui, disk }) {
    await ui.contextMenu(ui.row('Tasks', GOALS.describe), 'Assign');
    await ui.pick('Which expert?', 'rooroo-analyzer');
    await ui.seeRows('Tasks', /^Describe refunds.*rooroo-analyzer$/m);
    assert.equal(disk.queue()[2].suggested_mode, 'rooroo-analyzer');
  },

  async 'a removed task can be put back in its place'({ ui, disk }) {
    const before = disk.read(QUEUE);
    await ui.contextMenu(ui.row('Tasks', GOALS.store), 'Remove');
    await seeQueue(ui, disk, GOALS.add, GOALS.describe);
    await ui.notification('The task was removed', 'Undo');
    await seeQueue(ui, disk, GOALS.add, GOALS.store, GOALS.describe);
    assert.equal(disk.read(QUEUE), before);
    await ui.clearNotifications();
  },

  async 'an overwritten queue is repaired, and its lost task retried'({ ui, disk }) {
    disk.write(QUEUE, disk.read(QUEUE).replace(/.*\n$/, '{"taskId": "cut off\n'));
    await ui.seeRows('Tasks', /^Needs Attention\nDescribe refunds.*lost.*^Unreadable Lines\nLine 3/ms);
    await ui.clickAction(ui.row('Tasks', 'Line 3'), 'Repair Queue');
    await seeQueue(ui, disk, GOALS.add, GOALS.store);
    await ui.clickAction(ui.row('Tasks', GOALS.describe), 'Retry');
    await seeQueue(ui, disk, GOALS.add, GOALS.store, GOALS.describe);
  },
};
