import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';
import { TERMINAL, seeEnd } from '../tasks.mjs';

const ANSWER = '--cents; touch pwned $(touch pwned) `touch pwned` ${env:HOME} ${command:workbench.action.quit}';

/** Has the stand-in for roo end its turn number `turn` with this report. */
function script(disk, turn, report) {
  disk.write(`home/turn-${turn}`, `result '${JSON.stringify(JSON.stringify(report))}'\n`);
}

export default {
  async 'Run Next Task starts the agent in a terminal, and a failed task is retried'({ ui, disk }) {
    const [first] = disk.queue();
    script(disk, 1, { status: 'Failed', message: 'No luck.', error_details: 'The tests do not start.' });
    await ui.clickAction(ui.pane('Tasks').locator('.pane-header'), 'Run Next Task');
    await ui.dialog(/The sandbox is off.*with all of your rights/, 'Start');
    await ui.seeText(TERMINAL, /The tests do not start/);
    await ui.seeNo('.monaco-list-row', 'A runner is active');
    await ui.seeRows('Tasks', /^Needs Attention\nAdd Ledger.refund.*failed/);
    await seeEnd(ui);
    await ui.clickAction(ui.row('Tasks', /^Add Ledger.refund/), 'Retry');
    await ui.seeRows('Tasks', /^Queue\nAdd Ledger.refund/);
    assert.deepEqual(disk.queue()[0], first);
  },

  async 'a question shows in the view, and its answer reaches the agent through no shell'({ ui, disk, screenshot }) {
    const count = disk.queue().length;
    script(disk, 2, { status: 'NeedsClarification', message: 'Stuck.', clarification_question: 'Cents or euros?' });
    script(disk, 3, { status: 'Done', message: 'Refunds are in.' });
    await ui.command('roo-ls: Run Next Task');
    await ui.seeText(TERMINAL, /Cents or euros\?\s+Your answer/);
    await ui.seeRows('Tasks', /^A runner is active\nWaiting for an Answer\nCents or euros\?/);
    await screenshot('question');

    // An empty line at the runner's own prompt leaves the question open.
    await ui.see('.terminal-wrapper.active .xterm.focus');
    await ui.press('Enter');
    await seeEnd(ui);
    await ui.seeRows('Tasks', /^Waiting for an Answer/);

    await ui.clickAction(ui.row('Tasks', 'Cents or euros?'), 'Answer');
    await ui.enter('Answer', ANSWER);
    await ui.seeText(TERMINAL, /Refunds are in/);
    await ui.seeRows('Tasks', /^Recent\nAdd Ledger.refund.*done/m);
    await eventually(() => assert.equal(disk.queue().length, count - 1));
    await seeEnd(ui);
    assert.ok(disk.read('home/call-3/prompt').includes(ANSWER));
    assert.deepEqual([disk.has('shop/pwned'), disk.has('home/call-4')], [false, false]);
  },
};
