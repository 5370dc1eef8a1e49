import assert from 'node:assert/strict';
import fs from 'node:fs';

import { eventually } from '../eventually.mjs';

const PREVIEW = '.monaco-editor[data-uri^="roo-preview:"] .view-lines';
const SOURCE = 'studio/shop/orders.py';

const lineOf = (text, wanted) => text.split('\n').findIndex((line) => line.includes(wanted)) + 1;

function seeSaved(disk, slug) {
  return eventually(() => {
    assert.ok(disk.read('studio/.roomodes').includes(`slug: ${slug}\n`) && disk.has(`studio/.roo/rules-${slug}`));
  });
}

async function rename(ui, disk, from, to) {
  await ui.goToLine(lineOf(disk.read('studio/.roomodes'), `slug: ${from}`), 13);
  await ui.press('F2');
  await ui.find('.rename-box input:focus').fill(to);
  await ui.press('Enter');
  await seeSaved(disk, to);
}

export default {
  async 'a rule that is moved or deleted from outside leaves the preview, although it has a tab'({ ui, disk }) {
    const rule = (name) => `studio/.roo/rules-ask/${name}.md`;
    disk.write(rule('first'), 'Ask back.\n');
    await ui.setExpanded(ui.row('Modes', /^ask/), true);
    await ui.row('Modes', /^first.md/).click();
    await ui.find('.codelens-decoration a', 'Preview').click();
    await ui.seeText(PREVIEW, /first.md:\s+Ask back/);
    fs.renameSync(disk.path(rule('first')), disk.path(rule('second')));
    await ui.seeText(PREVIEW, /^(?!.*first.md).*second.md:\s+Ask back/s);
    await ui.row('Modes', /^second.md/).click();
    await ui.see('.tab.active', 'second.md');
    disk.delete(rule('second'));
    await ui.seeRows('Modes', /^ask.*\n01-project.md/m);
    await ui.setExpanded(ui.row('Modes', /^ask/), false);
    await ui.closeEditors();
  },

  async 'New Rule reaches all modes while a row has the focus'({ ui, disk }) {
    await ui.see('.monaco-list-row.focused', /^ask/);
    await ui.clickAction(ui.pane('Modes').locator('.pane-header'), 'New Rule');
    await ui.pick('Who is the rule for?', 'All modes');
    await ui.enter('New Rule for All Modes', 'Tone');
    await ui.seeFocusIn('02-tone.md');
    await eventually(() => assert.match(disk.read('studio/.roo/rules/02-tone.md'), /Tone/));
    await ui.seeNo('.tab.dirty');
    await ui.closeEditors();
  },

  async 'a preview follows a rename, which is taken back although the queue has changed'({ ui, disk }) {
    await ui.open('.roomodes');
    await ui.clickAction(ui.row('Modes', /^rooroo-documenter/), 'Preview Instructions');
    await ui.see('.tab.active', 'rooroo-documenter.md');
    await ui.focusColumn(1, '.roomodes');
    await rename(ui, disk, 'rooroo-documenter', 'writer');
    await ui.see('.tab.active', /^writer.md/);
    await ui.seeNo('.tab', 'rooroo-documenter.md');
    await ui.seeNo('.tab.dirty');

    disk.cli('-C', '../studio', 'queue', 'add', '--mode=writer', '--goal=Write more');
    await ui.setExpanded(ui.pane('Tasks').locator('.pane-header'), true);
    await ui.seeRows('Tasks', /^Write more/m);
    await ui.notification('Renamed rooroo-documenter to writer', 'Rename Back');
    await seeSaved(disk, 'rooroo-documenter');
    await eventually(() => assert.equal(disk.queue('studio').at(-1).suggested_mode, 'rooroo-documenter'));
    await ui.see('.tab.active', 'rooroo-documenter.md');
    await ui.seeNotification('Renamed writer back to rooroo-documenter');
    await ui.seeNo('.tab.dirty');
    await ui.clearNotifications();
    await ui.closeEditors();
  },

  async 'pasted code is replaced from any of its lines, and the link selects those lines'({ ui, disk }) {
    const first = lineOf(disk.read(SOURCE), 'def charge');
    const code = disk.read(SOURCE).split('\n').slice(first - 1, first + 3).join('\n');
    const briefing = `studio/${disk.queue('studio').at(-1).context_file_path}`;
    disk.write(briefing, `# Goal\n\nExplain this:\n\n\`\`\`python\n${code}\n\`\`\`\n`);
    // Only the rows that fit into the view are in the page.
    await ui.setExpanded(ui.pane('Modes').locator('.pane-header'), false);
    await ui.row('Tasks', 'Write more').click();
    await ui.page.locator('.editor-instance .squiggly-warning').waitFor({ state: 'attached' });
    await ui.focusColumn(1, 'context.md');
    await ui.goToLine(8, 15);
    await ui.lightBulb('Replace it with a link');
    await ui.followLink('orders.py#L');
    await ui.seeFocusIn('orders.py');
    await ui.see('[id="status.editor.selection"]', `(${code.length} selected)`);
    await ui.command('File: Save All');
    await ui.seeNo('.tab.dirty');
  },

  async 'a task is not linked to lines that are not saved'({ ui, disk }) {
    await ui.goToLine(1);
    await ui.type('# Typed just now.\n');
    await ui.see('.tab.dirty');
    await ui.command('roo-ls: Enqueue Task…');
    await ui.dialog(/Save shop\/orders.py first/, 'Save');
    await ui.pick('Which expert?', 'rooroo-developer');
    assert.match(disk.read(SOURCE), /^# Typed just now/);
    await ui.enter('Enqueue Task (2/2)', 'Read the top');
    await ui.seeRows('Tasks', /^Read the top/m);
    await ui.clearNotifications();
  },

  async 'a goal is kept when its link is refused'({ ui, disk }) {
    disk.write('studio/.rooignore', 'shop/\n');
    await ui.command('roo-ls: Enqueue Task…');
    await ui.pick('Which expert?', 'rooroo-developer');
    await ui.enter('Enqueue Task (2/2)', 'A long thought');
    await ui.notification('Cannot link to shop/orders.py', 'Enqueue Without Links');
    await ui.pick('Which expert?', 'rooroo-analyzer');
    await ui.see('.quick-input-title', '(2/2)');
    await ui.press('Enter');
    await ui.seeRows('Tasks', /^A long thought.*rooroo-analyzer/m);
  },
};
