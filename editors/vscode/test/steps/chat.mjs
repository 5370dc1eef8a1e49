// Runs in the chat of Zoo and Roo, on a machine without the `roo` program.

import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';
import { addProject, enqueue, events, header, planOf, reportText, seeNoRunner, showTasks } from '../tasks.mjs';

const SETTINGS = 'lake/.roo/roo-ls.yaml';
const VERIFY = 'test ! -e broken || { echo 1 test fails; false; }';
const WORKSPACE = 'waters.code-workspace';

const done = (more) => ({ complete: reportText('Done'), ...more });
const question = (text) => ({ complete: reportText('NeedsClarification', { clarification_question: text }) });
const hang = { until: 'never' };

/** Gives the stand-in the steps of its next turns, and forgets its calls so far. */
function script(disk, ...turns) {
  disk.write('home/chat/turns.json', turns);
  disk.write('home/chat/calls.jsonl', '');
}

/** Every test that looks at the calls also checks that no setting but the mode was touched. */
function calls(disk) {
  const all = disk.read('home/chat/calls.jsonl').split('\n').filter(Boolean).map(JSON.parse);
  for (const { call, argument } of all) {
    assert.notEqual(call, 'setConfiguration');
    if (call !== 'startNewTask') continue;
    assert.deepEqual(Object.keys(argument), ['text', 'configuration']);
    assert.deepEqual(Object.keys(argument.configuration), ['mode']);
  }
  return all;
}

const callNames = (disk) => calls(disk).map(({ call }) => call);
const lastEvent = (disk) => events(disk, 'lake').at(-1);
const turnsTaken = (disk) => eventually(() => assert.equal(disk.read('home/chat/turns.json'), '[]'));

async function add(ui, disk, goal) {
  const id = enqueue(disk, 'lake', goal);
  await ui.seeRows('Tasks', new RegExp(`^${goal}`, 'm'));
  return id;
}

async function run(ui, command = 'Run in Zoo') {
  await ui.clearNotifications();
  await ui.command(`roo-ls: ${command}`);
}

async function seeDone(ui, goal, cost = '') {
  await ui.seeRows('Tasks', new RegExp(`^${goal} ?done${cost && ` · \\$${cost}`}`, 'm'));
  await seeNoRunner(ui);
}

export default {
  async 'a goal is planned in Zoo, and the Planner is answered in the same chat'({ ui, disk, screenshot }) {
    disk.delete('home/bin/roo');
    disk.configure({ 'security.workspace.trust.enabled': false, 'roo-ls.agent': '' });
    await disk.installStandIn('Zoo');
    await disk.installStandIn('Roo');
    addProject(disk, 'lake', { verify: VERIFY });
    await ui.load({ folder: disk.path('lake') });
    await showTasks(ui);
    await screenshot('empty-queue');

    const plan = planOf('Dig the pond', 'Fill the pond');
    const planned = reportText('Done', { ...plan.fields, message: 'Planned the pond in two steps.' });
    script(disk, [question('How deep?')], [{ run: plan.script, complete: planned }]);
    await ui.find('.welcome-view-content .monaco-button', 'Plan a Goal').click();
    await ui.enter('Plan', '--Make a ${pond}');
    await ui.see('.monaco-dialog-box');
    await screenshot('consent-in-zoo');
    await ui.dialog(/Start Zoo\?.*There is no sandbox.*verify: test/s, 'Start');
    await ui.seeRows('Tasks', /^Waiting for an Answer\nHow deep\?/);
    await ui.notification('Question: How deep?', 'Answer…');
    await ui.enter('Answer', '-2 m');
    await ui.seeRows('Tasks', /^Queue\nDig the pond ?ready.*\nFill the pond ?after “Dig the pond”/);

    const [start, answer, ...others] = calls(disk);
    assert.deepEqual([start.argument.configuration.mode, answer.call, others], ['rooroo-planner', 'sendMessage', []]);
    assert.match(answer.argument, /--clarification "-2 m" --original-goal "--Make a \$\{pond\}"/);
  },

  async 'Run in Zoo asks before it replaces a chat of the user'({ ui, disk }) {
    await ui.command('Zoo: Start Own Chat');
    script(disk);
    const before = events(disk, 'lake').length;
    await ui.clickAction(header(ui), 'Run in Zoo');
    await ui.dialog(/Replace the open chat in Zoo/, 'Cancel');
    await seeNoRunner(ui);
    assert.deepEqual([calls(disk), events(disk, 'lake').length], [[], before]);
  },

  async 'a failed verify goes back to the same chat, the cost is recorded, and the plan goes on'(tools) {
    const { ui, disk, screenshot } = tools;
    await add(ui, disk, 'Paint the fence');
    script(
      disk,
      [{ cost: 0.25, ask: 'followup' }, { ask: 'api_req_failed' }, done({ run: 'touch broken', cost: 0.25 })],
      [done({ run: 'rm broken', cost: 0.25 })],
      [{ subtask: [{ cost: 1, finish: reportText('Failed') }] }, done({ cost: 0.5 })],
    );
    await ui.clickAction(header(ui), 'Run in Zoo');
    await ui.dialog(/Replace the open chat in Zoo/, 'Replace');
    await ui.seeRows('Tasks', /^Running in Zoo ?waits for your answer in the chat · \$0.25\nQueue\nDig the pond ?started/);
    await screenshot('vscode-chat', { isForManual: true, clip: { x: 0, y: 30, width: 608, height: 270 } });
    await ui.command('Zoo: Reply');
    await ui.seeRows('Tasks', /^Running in Zoo ?the provider failed/);
    await ui.command('Zoo: Press Button');
    await seeDone(ui, 'Fill the pond', '1.50');
    await ui.seeRows('Tasks', /^Queue\nPaint the fence ?ready.*\nRecent\n.*\nDig the pond ?done · \$0.75/);

    assert.deepEqual(callNames(disk), ['startNewTask', 'sendMessage', 'startNewTask']);
    assert.match(calls(disk)[1].argument, /1 test fails/);
    assert.equal(lastEvent(disk).details.proof, VERIFY);
  },

  async 'a cancel stops the task, and resuming the chat takes it up again'({ ui, disk }) {
    script(disk, [{ cost: 0.25, ...hang }]);
    await run(ui);
    await turnsTaken(disk);
    await ui.seeRows('Tasks', /^Running in Zoo ?working · \$0.25/);
    await ui.command('Zoo: Cancel');
    await ui.seeRows('Tasks', /^Queue\nPaint the fence ?stopped · \$0.25/);
    await ui.seeNotification('The task was cancelled in Zoo');

    script(disk, [done({ cost: 0.5 })]);
    await ui.command('Zoo: Press Button');
    await seeDone(ui, 'Paint the fence', '0.75');
    assert.deepEqual(calls(disk), []);
  },

  async 'Stop cancels the chat, and closing the chat stops the task'({ ui, disk }) {
    await add(ui, disk, 'Mow the lawn');
    script(disk, [hang]);
    await run(ui, 'Run Next Task');
    await turnsTaken(disk);
    await ui.clickAction(ui.row('Tasks', /^Mow the lawn ?started/), 'Stop This Task');
    await ui.seeRows('Tasks', /^Queue\nMow the lawn ?stopped/);
    assert.deepEqual(callNames(disk), ['startNewTask', 'cancelCurrentTask']);

    script(disk, [hang]);
    await ui.notification('Stopped in the Tasks view', 'Resume');
    await turnsTaken(disk);
    await ui.command('Zoo: Close Chat');
    await ui.seeNotification('The chat in Zoo was closed');
    await ui.seeRows('Tasks', /^Queue\nMow the lawn ?stopped/);
    assert.deepEqual(callNames(disk), ['pressPrimaryButton']);
  },

  async 'a wrong mode is noticed at the start and in the middle of a task'({ ui, disk }) {
    disk.write('home/chat/lacks-modes', '');
    script(disk, [done({ run: 'touch wrong' })]);
    await run(ui);
    await ui.seeNotification('Zoo is in mode `architect`, but the task is for `rooroo-developer`');
    disk.delete('home/chat/lacks-modes');
    await seeNoRunner(ui);

    script(disk, [{ mode: 'ask' }, done({ run: 'touch wrong' })]);
    await run(ui);
    await ui.seeNotification('Zoo is in mode `ask`');
    await ui.seeRows('Tasks', /^Queue\nMow the lawn ?stopped/);
    assert.deepEqual([callNames(disk), disk.has('lake/wrong')], [['startNewTask', 'cancelCurrentTask'], false]);
  },

  async 'after a reload the task is stopped, and Resume opens its chat again'({ ui, disk }) {
    await add(ui, disk, 'Rake the leaves');
    script(disk, [{ cost: 0.5, ...hang }]);
    await ui.contextMenu(ui.row('Tasks', /^Rake the leaves/), 'Run This Task');
    await ui.seeRows('Tasks', /^Running in Zoo ?working · \$0.50/);
    await Promise.all([ui.page.waitForEvent('load'), ui.command('Developer: Reload Window')]);
    await ui.seeRows('Tasks', /^Queue\n.*\nRake the leaves ?stopped · \$0.50/);

    script(disk, [done({ cost: 0.25 })]);
    await ui.notification('The window was closed while Zoo worked', 'Resume');
    await seeDone(ui, 'Rake the leaves', '0.75');
    assert.deepEqual(callNames(disk), ['resumeTask', 'pressPrimaryButton']);
  },

  async 'Run All goes on after an answer in the chat, and after one in the view'({ ui, disk }) {
    await add(ui, disk, 'Trim the hedge');
    await add(ui, disk, 'Sweep the path');
    script(disk, [question('How short?')], [done()], [question('How high?')], [done()], [done()]);
    await run(ui, 'Run All Tasks');
    await ui.seeRows('Tasks', /^Waiting for an Answer\nHow short/);
    await ui.command('Zoo: Reply');
    await ui.seeRows('Tasks', /^Waiting for an Answer\nHow high/);
    await ui.clearNotifications();
    await ui.clickAction(ui.row('Tasks', 'How high?'), 'Answer');
    await ui.enter('Answer', 'A metre');
    await seeDone(ui, 'Sweep the path');
    const answers = events(disk, 'lake').flatMap(({ details }) => details.answer ?? []);
    assert.deepEqual(answers.slice(-2), ['Typed in the chat', 'A metre']);
  },

  async 'a forbidden change ends Run All, even if a later attempt passes'({ ui, disk }) {
    const id = await add(ui, disk, 'Count the fish');
    await add(ui, disk, 'Feed the fish');
    disk.cli('-C', '../lake', 'queue', 'assign', id, 'rooroo-analyzer');
    disk.write(SETTINGS, { agent: { verify: { 'rooroo-analyzer': VERIFY } } });
    script(disk, [done({ run: 'touch broken net.txt' })], [done({ run: 'rm broken' })]);
    await run(ui, 'Run All Tasks');
    await ui.dialog(/have changed since you agreed/, 'Start');
    await ui.seeRows('Tasks', /^Needs Attention\nCount the fish ?forbidden change.*\nQueue\nFeed the fish ?ready/);
    await ui.seeNotification('It changed files that it may not');
    assert.deepEqual(callNames(disk), ['startNewTask', 'sendMessage']);
  },

  async 'max-cost stops the chat before its next request'({ ui, disk }) {
    disk.write(SETTINGS, { agent: { 'max-cost': 1 } });
    script(disk, [{ cost: 1.25 }, done({ run: 'touch dear' })]);
    await run(ui);
    await ui.dialog(/max-cost: 1/, 'Start');
    await ui.seeNotification('The budget of $1.00 is exceeded: $1.25 is spent');
    await ui.seeRows('Tasks', /^Feed the fish ?stopped · \$1.25/m);
    assert.equal(disk.has('lake/dear'), false);
  },

  async 'Roo, which reports no subtask and a late cost, works in the folder of the task'({ ui, disk }) {
    addProject(disk, 'river', {});
    enqueue(disk, 'river', 'Build a bridge');
    disk.write('shore/README.md', '# Shore\n');
    disk.write(WORKSPACE, { folders: [{ path: 'shore' }, { path: 'river' }] });
    // code-server needs a cached copy of a workspace file.
    await ui.visit({ workspace: disk.path(WORKSPACE) });
    await eventually(() => assert.match(disk.cachedWorkspaces().join(), /river/));
    await ui.load({ workspace: disk.path(WORKSPACE) });
    await showTasks(ui);
    // This count appears together with the commands, which can be later than the rows.
    await ui.see('.pane-header .description', '1 queued');
    // The real extensions start with the editor, so they see the folder change.
    await ui.command('Roo: Close Chat');

    script(disk, [{ subtask: [{ cost: 1, finish: 'A pillar.' }] }, done({ run: 'touch bridge', cost: 0.5 })]);
    await ui.command('roo-ls: Run in Roo');
    await ui.dialog(/Start Roo in river/, 'Start');
    await seeDone(ui, 'Build a bridge', '1.50');
    assert.deepEqual([calls(disk).map(({ isZoo }) => isZoo), disk.has('river/bridge')], [[false], true]);
    disk.addProgram();
  },
};
