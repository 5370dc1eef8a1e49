import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';
import { TERMINAL, enqueue, header, report, seeEnd, seeNoRunner, showTasks } from '../tasks.mjs';
import { screenshotEachTheme } from '../themes.mjs';

const WORKSPACE = 'compass.code-workspace';
const SETTINGS = 'north/.roo/roo-ls.yaml';

function isAlive(disk, call) {
  try {
    return process.kill(Number(disk.read(`home/call-${call}/pids`).split('\n')[0]), 0);
  } catch {
    return false;
  }
}

async function startHanging(ui, disk, { asksFirst = false } = {}) {
  const call = disk.calls + 1;
  disk.script('hang');
  await ui.clickAction(header(ui), 'Run Next Task');
  if (asksFirst) await ui.dialog(/No verify command is set/, 'Start');
  await ui.seeRows('Tasks', /^A runner is active\nQueue\nRound the totals ?started/);
  await eventually(() => assert.ok(disk.has(`home/call-${call}/hangs`)));
  return call;
}

export default {
  async 'where no expert is defined, the team is offered in place of a task'({ ui, disk }) {
    disk.configure({ 'security.workspace.trust.enabled': false, 'roo-ls.agent': '~/own-agent' });
    disk.write('home/own-agent', `#!/bin/sh\n: >"$HOME/own-agent-ran"\nexec roo "$@"\n`, 0o755);
    disk.write('north/.rooroo/queue.jsonl', '');
    disk.write('south/.rooroo/queue.jsonl', '');
    disk.write(WORKSPACE, { folders: [{ path: 'north' }, { path: 'south' }] });
    // code-server needs a cached copy of a workspace file.
    await ui.visit({ workspace: disk.path(WORKSPACE) });
    await eventually(() => assert.match(disk.cachedWorkspaces().join(), /north/));
    await ui.load({ workspace: disk.path(WORKSPACE) });
    await showTasks(ui);
    await ui.seeRows('Tasks', /^north\nAdd the Team ?no expert is defined\nsouth\nAdd the Team/);

    await ui.clickAction(ui.row('Tasks', /^south/), 'Enqueue Task');
    await ui.notification('No expert is defined in south', 'Add the Team');
    await ui.seeRows('Tasks', /\nsouth$/);
    await ui.seeFocusIn('.roomodes');
    await ui.closeEditors();
    await ui.row('Tasks', 'Add the Team').click();
    await ui.seeRows('Tasks', /^north\nsouth$/);
    await ui.seeFocusIn('.roomodes');
    await ui.closeEditors();
  },

  async 'an answer goes to its own folder and task while two runners ask'({ ui, disk }) {
    const answer = 'Take ${workspaceFolder} as it is';
    const ids = {};
    for (const folder of ['north', 'south']) {
      ids[folder] = enqueue(disk, folder, `Go ${folder}`);
      disk.script(report('NeedsClarification', { clarification_question: `How far ${folder}?` }));
      await ui.seeRows('Tasks', new RegExp(`^Go ${folder}`, 'm'));
      await ui.clickAction(ui.row('Tasks', new RegExp(`^${folder}`)), 'Run Next Task');
      await ui.dialog(new RegExp(`Start the agent in ${folder}`), 'Start');
      await ui.seeText(TERMINAL, new RegExp(`How far ${folder}\\?\\s+Your answer`));
    }
    const call = disk.calls + 1;
    disk.script(`cost 0.25; ${report('Done')}`);
    await ui.seeRows('Tasks', /^south\nA runner is active\nWaiting for an Answer/m);
    await ui.clickAction(ui.row('Tasks', 'How far north?'), 'Answer');
    await ui.enter('Answer in north', answer);
    await ui.seeRows('Tasks', /^north\nRecent\nGo north ?done.*\nLast run.*\nsouth\nA runner is active\nWaiting.*\nHow far south/);
    const prompt = disk.read(`home/call-${call}/prompt`);
    assert.ok(prompt.includes(answer) && prompt.includes(ids.north), prompt);
    assert.equal(disk.calls, call);

    await ui.clickAction(ui.row('Tasks', 'A runner is active'), 'Stop');
    await seeNoRunner(ui);
    disk.write('north/.vscode/settings.json', { 'roo-ls.agent': 'no-such-agent' });
    await ui.load({ folder: disk.path('north') });
    await showTasks(ui);
    await ui.seeRows('Tasks', /^Recent\nGo north ?done · at least \$0.25 · rooroo-developer\nLast run ?1 turn.*\$0.25$/);
  },

  async "a run with the user's agent, and not the workspace's, is found again after a reload, and is stopped"(tools) {
    const { ui, disk } = tools;
    disk.delete('home/own-agent-ran');
    enqueue(disk, 'north', 'Describe the rounding', `--after=${enqueue(disk, 'north', 'Round the totals')}`);
    await ui.seeRows('Tasks', /^Describe the rounding ?after “Round the totals”/m);
    const call = await startHanging(ui, disk, { asksFirst: true });
    await ui.row('Tasks', /^Round the totals/).click({ button: 'right' });
    await ui.page.getByRole('menuitem', { name: 'Stop This Task' }).waitFor();
    assert.equal(await ui.page.getByRole('menuitem', { name: /Remove|Assign/ }).count(), 0);
    await ui.press('Escape');

    await Promise.all([ui.page.waitForEvent('load'), ui.command('Developer: Reload Window')]);
    await ui.seeRows('Tasks', /^A runner is active\nQueue\nRound the totals ?started/);
    assert.ok(isAlive(disk, call) && disk.has('home/own-agent-ran'));
    await ui.clickAction(ui.row('Tasks', 'A runner is active'), 'Stop');
    await ui.seeRows('Tasks', /^Queue\nRound the totals ?stopped/);
    await eventually(() => assert.ok(!isAlive(disk, call)));
  },

  async 'a task whose runner is killed does not show as started'({ ui, disk }) {
    await startHanging(ui, disk);
    await ui.command('Terminal: Kill All Terminals');
    await ui.seeRows('Tasks', /^Queue\nRound the totals ?stopped/);

    // A killed runner writes nothing to the log.
    disk.script('await test -e "$HOME/now"; kill -9 $PPID');
    await ui.clickAction(header(ui), 'Run Next Task');
    await ui.seeRows('Tasks', /^Round the totals ?started/m);
    disk.write('home/now', '');
    await ui.seeRows('Tasks', /^Queue\nRound the totals ?stopped/);
    await seeEnd(ui);

    // Until another run has taken over, a change to the settings would count as the killed agent's.
    await startHanging(ui, disk);
    await ui.clickAction(ui.row('Tasks', 'A runner is active'), 'Stop');
    await ui.seeRows('Tasks', /^Queue\nRound the totals ?stopped/);
    await seeEnd(ui);
  },

  async 'changed commands need consent again, and a failed verification shows with its cost and transcript'(tools) {
    const { ui, disk } = tools;
    disk.write(SETTINGS, 'agent:\n  verify: echo 2 tests fail; false\n  setup: echo ready\n  verify-attempts: 1\n');
    disk.script(`cost 0.5; execute '"pytest"'; ${report('Done')}`);
    await ui.clickAction(header(ui), 'Run Next Task');
    await ui.see('.monaco-dialog-box');
    await tools.screenshot('consent');
    await ui.dialog(/have changed.*verify: echo 2 tests fail; false\s+setup: echo ready/s, 'Start');
    await ui.seeRows('Tasks', /^Needs Attention\nRound the totals ?failed · verification failed · at least \$0.50/);
    await seeEnd(ui);
    await ui.command('View: Toggle Panel Visibility');
    await ui.seeNo(TERMINAL);
    await ui.clickAction(ui.row('Tasks', /^Round the totals/), 'Show Transcript');
    await ui.see('.monaco-editor.focused[data-uri^="roo-transcript:"]');
    await ui.press('Control+End');
    await ui.seeText('.editor-instance .view-lines', /2 tests fail/);
    await screenshotEachTheme(tools, 'vscode-run', { folder: 'north', forManual: 'dark' });
    await ui.closeEditors();
  },

  async 'Retry asks for an expert if the old one is gone'({ ui, disk }) {
    disk.write('north/.roomodes', disk.read('north/.roomodes').replace('slug: rooroo-developer', 'slug: coder'));
    disk.write(SETTINGS, 'experts: [coder, rooroo-developer]\nagent:\n  verify: "true"\n');
    await ui.seeRows('Tasks', /^Describe the rounding ?blocked · no such expert/m);
    await ui.clickAction(ui.row('Tasks', /^Round the totals/), 'Retry');
    await ui.see('.quick-input-title', 'rooroo-developer is not an expert');
    await ui.seeNo('.quick-input-list .label-name', 'rooroo-developer');
    await ui.pick('Which expert?', 'coder');
    await ui.seeRows('Tasks', /^Queue\nRound the totals.* coder$/m);
  },

  async 'tasks run side by side'({ ui, disk }) {
    disk.cli('-C', '../north', 'queue', 'remove', disk.queue('north')[1].taskId);
    disk.cli('-C', '../north', 'queue', 'add', '--mode=coder', '--goal=Tidy up');
    disk.commit('north');
    disk.script(`await test -e "$HOME/proceed"; echo work >"$task.txt"; ${report('Done')}`);
    await ui.seeRows('Tasks', /^Tidy up/m);

    await ui.command('roo-ls: Run Tasks Side by Side…');
    await ui.pick('How many at a time?', '2');
    await ui.dialog(/verify: true/, 'Start');
    await ui.seeRows('Tasks', /^A runner is active ?2 tasks side by side/);
    disk.write('home/proceed', '');
    await ui.seeRows('Tasks', /^Recent\n.*done.*\n.*done.*\nGo north/);
    assert.equal(disk.run('north', 'git', 'ls-files', '*.txt').trim().split('\n').length, 2);
  },
};
