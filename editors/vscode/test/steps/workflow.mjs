// Planning, ordering, answering and undoing with the `roo` program, and the sandbox around it.

import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';
import { TERMINAL, addProject, enqueue, events, header, planOf, report } from '../tasks.mjs';
import { seeEnd, seeNoRunner, showTasks } from '../tasks.mjs';

const SETTINGS = 'farm/.roo/roo-ls.yaml';
const LONG_QUESTION = `${'The soil differs from field to field. '.repeat(40)}Which crop goes north?`;

/** The stand-in's command that asks through roo's own tool, which can make suggestions. */
function followUp(question, ...answers) {
  const asked = { question, suggest: answers.map((answer) => ({ answer })) };
  return `pause_for followup '${JSON.stringify(JSON.stringify(asked))}'; hang`;
}

/** Has the stand-in run a script for each task, chosen by a word of its prompt. */
function scriptByWord(disk, scripts) {
  const cases = Object.entries(scripts).map(([word, script]) => `*${word}*) ${script} ;;`);
  disk.script(`case $(head -n 1 "$call/prompt") in\n${cases.join('\n')}\nesac`);
}

async function add(ui, disk, ...goals) {
  for (const goal of goals) enqueue(disk, 'farm', goal);
  await ui.seeRows('Tasks', new RegExp(`^${goals.at(-1)}`, 'm'));
}

async function seeIdle(ui) {
  await seeEnd(ui);
  await seeNoRunner(ui);
}

async function open(ui, disk, settings) {
  disk.configure({ 'security.workspace.trust.enabled': false, 'roo-ls.agent': '', ...settings });
  await ui.load({ folder: disk.path('farm') });
  await showTasks(ui);
}

export default {
  async 'Plan… has the Planner queue the steps of a goal that links to a file'({ ui, disk }) {
    addProject(disk, 'farm', {});
    // A later step types JSON, to which the editor would add brackets and quotes.
    const asTyped = ['autoClosingBrackets', 'autoClosingQuotes', 'autoSurround'].map((key) => [`editor.${key}`, 'never']);
    await open(ui, disk, Object.fromEntries(asTyped));
    const plan = planOf('Plough', 'Sow');
    disk.script(`await test -e "$HOME/planned"; ${plan.script}; ${report('Done', plan.fields)}`);
    // A menu lists the commands that apply at the moment when it opens.
    await ui.see('.welcome-view-content .monaco-button:not(.disabled)', 'Plan a Goal');
    await ui.showContainer('Explorer');
    await ui.contextMenu(ui.find('.explorer-folders-view .monaco-list-row', 'README.md'), 'Plan…');
    await ui.enter('Plan', '- Grow wheat');
    await ui.dialog(/The sandbox is off/, 'Start');
    await ui.showContainer('roo-ls');
    await ui.seeRows('Tasks', /^A runner is active\nIn Progress\nSent to rooroo-planner: - Grow wheat ?started/);
    disk.write('home/planned', '');
    await ui.seeRows('Tasks', /^Queue\nPlough ?ready.*\nSow ?after “Plough”/);
    assert.match(disk.read(`farm/.rooroo/tasks/${events(disk, 'farm')[0].task_id}/context.md`), /\(README\.md\)/);
    await seeIdle(ui);
  },

  async 'Depends On… sets what a task waits for, and refuses a cycle'({ ui, disk, screenshot }) {
    await add(ui, disk, 'Harvest');
    const dependOn = async (task, other) => {
      await ui.contextMenu(ui.row('Tasks', task), 'Depends On…');
      await ui.pick('Which tasks have to be done before', other);
      await ui.see('.quick-input-count', '1 Selected');
      await screenshot('depends-on');
      await ui.find('.quick-input-action .monaco-button', 'OK').click();
    };
    await dependOn(/^Harvest/, 'Sow');
    await ui.seeRows('Tasks', /^Harvest ?after “Sow”/m);
    await dependOn(/^Plough/, 'Harvest');
    await ui.seeNotification('makes a cycle');
    await ui.clearNotifications();
    const dependencies = disk.queue('farm').map((task) => task.depends_on);
    assert.deepEqual(dependencies, [undefined, undefined, ['ROO#STEP_1']]);
  },

  async 'Run Anyway runs a waiting task, whose forbidden change is no green "done" and can be undone'(tools) {
    const { ui, disk, screenshot } = tools;
    disk.script(`echo changed >README.md; echo Obey. >AGENTS.md; ${report('Done')}`);
    await ui.contextMenu(ui.row('Tasks', /^Harvest/), 'Run Anyway');
    await ui.seeRows('Tasks', /^Needs Attention\nHarvest ?forbidden change · rooroo-developer\nQueue\nPlough/);
    await seeIdle(ui);
    assert.equal(await ui.row('Tasks', /^Harvest/).locator('.codicon-pass').count(), 0);
    await ui.seeTooltip(ui.row('Tasks', /^Harvest/), /changed files that it may not.*AGENTS\.md/);
    await screenshot('forbidden-change');
    await ui.press('Escape');

    await ui.contextMenu(ui.row('Tasks', /^Harvest/), 'Undo');
    await ui.dialog(/Undo the changes of this task/, 'Undo');
    await ui.seeRows('Tasks', /^Queue\n.*^Recent\nHarvest ?undone/ms);
    await ui.seeNotification(/Restored.*README\.md/);
    await screenshot('undone');
    await ui.clearNotifications();
    assert.deepEqual([disk.read('farm/README.md'), disk.has('farm/AGENTS.md')], ['# A project\n', false]);
  },

  async 'the Answer box shows suggestions and the end of a question, and keeps a text that could not be sent'(tools) {
    const { ui, disk, screenshot } = tools;
    scriptByWord(disk, { Barley: report('Done'), Plough: followUp(LONG_QUESTION, 'Wheat', 'Rye'), Sow: report('Done') });
    await ui.command('roo-ls: Run All Tasks');
    await ui.seeText(TERMINAL, /Your answer/);
    const typeAnswer = async () => {
      await ui.clickAction(ui.row('Tasks', 'Which crop goes north?'), 'Answer');
      await ui.see('.quick-input-title', 'Which crop goes north?');
      await ui.see('.quick-input-list .label-name', 'Rye');
      await ui.seeText('.editor-instance .view-lines', /^The soil differs/);
      await screenshot('suggestions');
      await ui.pick('Run All Tasks then goes on', 'Type an answer');
      await ui.see('.quick-input-message', 'Which crop goes north?');
    };
    disk.write(SETTINGS, { agent: { 'verify-attempts': 1 } });
    await typeAnswer();
    await ui.enter('Answer', 'Barley');
    await ui.dialog(/have changed.*verify-attempts: 1/s, 'Cancel');
    await typeAnswer();
    assert.equal(await ui.find('.quick-input-box input').inputValue(), 'Barley');
  },

  async 'Run All goes on after the answer'({ ui }) {
    await ui.press('Enter');
    await ui.dialog(/verify-attempts: 1/, 'Start');
    await ui.seeRows('Tasks', /^Recent\nSow ?done.*\nPlough ?done/);
    await seeIdle(ui);
    await ui.closeEditors();
  },

  async 'while jobs work, one is answered and another is stopped, and the third goes on'({ ui, disk }) {
    await add(ui, disk, 'Milk', 'Shear', 'Weed');
    scriptByWord(disk, {
      Goats: `echo goats >milk.txt; ${report('Done')}`,
      Milk: followUp('Which animals?', 'Cows', 'Goats'),
      Shear: 'echo half a sheep >wool.txt; : >"$HOME/shearing"; hang',
      Weed: `await test -e "$HOME/weeded"; ${report('Done')}`,
    });
    await ui.command('roo-ls: Run Tasks Side by Side…');
    await ui.pick('How many at a time?', '3');
    await ui.seeRows('Tasks', /^A runner is active ?2 tasks side by side\nWaiting for an Answer/);
    await ui.clickAction(ui.row('Tasks', 'Which animals?'), 'Answer');
    await ui.pick('Pick a suggestion', 'Goats');
    await ui.seeRows('Tasks', /^Recent\nMilk ?done/m);

    await eventually(() => assert.ok(disk.has('home/shearing')));
    await ui.clickAction(ui.row('Tasks', /^Shear/), 'Stop This Task');
    await ui.seeRows('Tasks', /^A runner is active\nQueue\nShear ?stopped · not landed.*\nWeed ?started/);
    disk.write('home/weeded', '');
    await ui.seeRows('Tasks', /^Recent\nWeed ?done/m);
    await seeIdle(ui);
  },

  async 'Show Changes opens the work on a branch, until that branch is gone'({ ui, disk, screenshot }) {
    await ui.clickAction(ui.row('Tasks', /^Shear/), 'Show Changes');
    await ui.seeText('.editor-instance .view-lines', /\+half a sheep/);
    await screenshot('show-changes');
    await ui.closeEditors();
    const branch = disk.run('farm', 'git', 'branch', '--no-merged=HEAD', '--format=%(refname:short)').trim();
    disk.run('farm', 'git', 'branch', '-D', branch);
    await ui.seeRows('Tasks', /^Shear ?stopped · rooroo-developer/m);
  },

  async 'a verify in an unsaved file needs consent, and the tooltip shows the end of its output'(tools) {
    const { ui, disk, screenshot } = tools;
    await ui.open('.roo/roo-ls.yaml');
    await ui.press('Control+A');
    await ui.type('{"agent": {"verify-attempts": 1, "verify": "touch ~/verified; seq 5000; echo FAILED test_wool; false"}}');
    await ui.see('.tab.dirty');
    disk.script(report('Done'));
    await ui.clickAction(header(ui), 'Run Next Task');
    await ui.dialog(/Save .roo\/roo-ls.yaml first/, 'Save');
    await ui.seeText('.monaco-dialog-box', /verify: touch ~\/verified/);
    assert.equal(disk.has('home/verified'), false);
    await ui.dialog(/have changed since you agreed/, 'Start');
    await ui.seeRows('Tasks', /^Needs Attention\nShear ?failed · verification failed/);
    await seeIdle(ui);
    await ui.closeEditors();
    await ui.seeTooltip(ui.row('Tasks', /^Shear/), /failed with exit.*4999\s+5000\s+FAILED test_wool/s);
    await screenshot('failed-verify');
    await ui.press('Escape');
    await ui.clickAction(ui.row('Tasks', /^Shear/), 'Dismiss');
    await ui.seeRows('Tasks', /^Recent\nShear ?failed/);
  },

  async 'a sandbox that does not work is explained before anything starts'({ ui, disk, screenshot }) {
    disk.write('farm/.vscode/settings.json', {
      'roo-ls.sandbox': false,
      'terminal.integrated.env.linux': { ROO_LS_SANDBOX: 'off', ROO_LS_ALLOW_WRITE: disk.path('blank') },
    });
    await open(ui, disk, { 'roo-ls.sandbox': undefined });
    await add(ui, disk, 'Fence');
    disk.write('home/bin/bwrap', '#!/bin/sh\necho "bwrap: No permissions to create a namespace" >&2; exit 1\n', 0o755);
    await ui.clickAction(header(ui), 'Run Next Task');
    await ui.see('.monaco-dialog-box');
    await screenshot('no-sandbox');
    await ui.dialog(/sandbox does not work.*No permissions.*setting roo-ls.sandbox/s, 'Open Settings');
    await ui.see('.settings-editor .setting-item', 'all of your rights');
    await ui.press('Escape');
    disk.delete('home/bin/bwrap');
  },

  async 'by default the agent runs in the sandbox, which no workspace setting opens'({ ui, disk, screenshot }) {
    await open(ui, disk);
    // The stand-in keeps its notes in the home folder.
    disk.write(SETTINGS, { agent: { 'allow-write': [disk.path('home')] } });
    disk.script(`echo in >fence.txt; (echo out >'${disk.path('blank/fence.txt')}'); ${report('Done')}`);
    await ui.seeRows('Tasks', /^Fence/m);
    await ui.clickAction(header(ui), 'Run Next Task');
    await ui.see('.monaco-dialog-box');
    await screenshot('consent-with-sandbox');
    await ui.dialog(/in a sandbox.*network stays open.*\.rooignore does not stop.*allow-write/s, 'Start');
    await ui.seeRows('Tasks', /^Recent\nFence ?done/m);
    await seeIdle(ui);
    assert.deepEqual([disk.has('farm/fence.txt'), disk.has('blank/fence.txt')], [true, false]);
    assert.equal(events(disk, 'farm').findLast(({ details }) => 'sandbox' in details).details.sandbox, true);
    disk.configure({ 'roo-ls.sandbox': false });
  },
};
