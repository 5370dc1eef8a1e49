import assert from 'node:assert/strict';
import path from 'node:path';

import { eventually } from '../eventually.mjs';
import { screenshotEachTheme } from '../themes.mjs';

const EDITOR = '.editor-instance .view-lines';
const PREVIEW = '.monaco-editor[data-uri^="roo-preview:"] .view-lines';
const ZOO_MODES = 'data/User/globalStorage/zoocodeorganization.zoo-code/settings/custom_modes.yaml';
const ROO_MODES = 'home/.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/custom_modes.yaml';

const EXPORT = 'rooroo-analyzer-export.yaml';

const modesFile = (slug) => `customModes:\n  - { slug: ${slug}, name: Mine, roleDefinition: You help., groups: [] }\n`;

async function seeHover(ui, line, column, text) {
  await ui.goToLine(line, column);
  await ui.command('Show or Focus Hover');
  await ui.seeText('.monaco-hover', text);
  await ui.press('Escape');
}

export default {
  async 'the Modes view lists skills, commands, servers, and what is not loaded'({ ui, disk }) {
    disk.configure({ 'security.workspace.trust.enabled': false, 'zoo-code.useAgentRules': false });
    disk.addTeam('studio');
    disk.write('studio/.vscode/settings.json', {});
    disk.write('studio/.roo/skills/pdf/SKILL.md', '---\nname: pdf\ndescription: Fill in PDF forms.\n---\nSteps.\n');
    disk.write('studio/.roo/skills/sums/SKILL.md', '---\nname: totals\ndescription: Add up.\n---\nSteps.\n');
    disk.write('studio/.roo/commands/fix.md', '---\ndescription: Fix the tests.\n---\nFix them.\n');
    disk.write('studio/.roo/mcp.json', '{"mcpServers": {\n"docs": {"command": "docs-server"}}}\n');
    disk.write('studio/AGENTS.md', 'Agents, be exact.\n');
    disk.write(ZOO_MODES, modesFile('zoo-helper'));
    disk.write(ROO_MODES, modesFile('roo-helper'));
    await disk.installStandIn();
    await ui.load({ folder: disk.path('studio') });
    await ui.showContainer('roo-ls');
    await ui.widenSideBar(400);
    await ui.setExpanded(ui.pane('Tasks').locator('.pane-header'), false);
    await ui.setExpanded(ui.row('Modes', /^rooroo-developer/), true);
    for (const kind of ['Skills', 'Commands', 'MCP Servers', 'Not Loaded']) {
      await ui.setExpanded(ui.row('Modes', new RegExp(`^${kind}`)), true);
    }
    const rows = ['Skills ?1', 'pdf ?Fill in.*', 'Commands ?1', '/fix ?Fix the tests.', 'MCP Servers ?1'];
    rows.push('docs ?docs-server', 'Not Loaded ?1', '.*sums/SKILL.md ?skipped: `name` must be');
    await ui.seeRows('Modes', new RegExp(rows.join('\n')));
    await ui.row('Modes', /^pdf/).click();
    await ui.seeText(EDITOR, /name: pdf/);
  },

  async 'a skill and a server have hovers and symbols'({ ui }) {
    await ui.focusColumn(1, 'SKILL.md');
    await seeHover(ui, 2, 8, /Skill\s+pdf\s+is offered to every mode/);
    await ui.open('.roo/mcp.json');
    await seeHover(ui, 2, 3, /docs-server\s+It can be used by\s+architect/);
    await ui.command('Go to Symbol in Workspace...');
    await ui.type('/fix');
    await ui.see('.quick-input-list .monaco-list-row', /\/fix.*Fix the tests/);
    await ui.press('Escape');
    await ui.closeEditors();
  },

  async 'the Overview follows the files, and a click in it opens a source'(tools) {
    const { ui, disk } = tools;
    await ui.clickAction(ui.pane('Modes').locator('.pane-header'), 'Show Overview');
    await ui.overview.getByRole('heading', { name: 'What Zoo sends to 12 modes' }).waitFor();
    const seeTheme = (look) => ui.overview.locator(`body.vscode-${look}`).waitFor();
    await screenshotEachTheme(tools, 'vscode-overview', { folder: 'studio', forManual: 'light', seeTheme });
    await ui.overview.locator('.row a', { hasText: 'rooroo-analyzer' }).click();
    disk.write('studio/.roo/rules-rooroo-analyzer/09-late.md', 'Count twice.\n');
    await ui.overview.locator('details[open] [data-path$="09-late.md"]').click();
    await ui.seeFocusIn('09-late.md');
    await ui.closeEditors();
  },

  async 'beside an editor, the Overview breaks no number and its bars lead to their modes'({ ui, screenshot }) {
    await ui.open('.roomodes');
    await ui.command('roo-ls: Show Overview');
    const row = ui.overview.locator('.row', { hasText: 'rooroo-planner' });
    await ui.overview.locator('.head > :last-child').waitFor({ state: 'hidden' });
    await row.locator('.bar i').first().click();
    const headings = await ui.overview.locator('.head > :visible').allInnerTexts();
    assert.deepEqual(headings, ['Mode', 'Request', 'Yours', 'Total']);
    const details = ui.overview.locator('details[open]', { has: ui.overview.getByText(/^rooroo-planner ·/) });
    await details.locator('td .n').first().waitFor();
    const countLines = (element) => {
      const range = element.ownerDocument.createRange();
      range.selectNodeContents(element);
      return range.getClientRects().length;
    };
    for (const number of await details.locator('td .n').all()) assert.equal(await number.evaluate(countLines), 1);
    await screenshot('overview-beside-an-editor');
  },

  async 'the Overview is back after a reload, with the same mode open, and still follows the files'({ ui, disk }) {
    await Promise.all([ui.page.waitForEvent('load'), ui.command('Developer: Reload Window')]);
    disk.write('studio/.roo/rules-rooroo-planner/09-reloaded.md', 'Plan twice.\n');
    await ui.overview.locator('details[open] [data-path$="09-reloaded.md"]').waitFor();
    await ui.closeEditors();
    await ui.setExpanded(ui.row('Modes', /^rooroo-developer/), true);
  },

  async 'the bundled program is on the PATH of terminals and of the commands of an agent'({ ui, disk }) {
    disk.write('home/command', 'echo "$(roo-ls --version) $PATH" >~/seen\n');
    const seeProgram = async () => {
      await eventually(() => assert.match(disk.read('home/seen'), /^roo-ls \d.*\n/));
      assert.ok(disk.read('home/seen').includes(`:${path.dirname(disk.bundled)}`));
      disk.delete('home/seen');
    };
    await ui.command('Zoo: Run Command');
    await seeProgram();
    await ui.command('Terminal: Create New Terminal');
    await ui.seeText('.terminal-wrapper.active .xterm-rows', /[$#%] /);
    await ui.see('.xterm.focus');
    await ui.page.keyboard.type('sh ~/command\n');
    await seeProgram();
    await ui.command('Terminal: Kill All Terminals');
    await ui.seeNo('.terminal-wrapper.active');
  },

  async "a mode's lens opens its part of the Overview, and its preview the whole prompt"({ ui, screenshot }) {
    await ui.open('.roomodes');
    await ui.find('.codelens-decoration a', 'Inspect').click();
    await ui.seeTab('Overview of rooroo-navigator');
    await ui.overview.getByRole('heading', { name: 'When it is picked' }).waitFor();
    await screenshot('overview-of-a-mode');
    await ui.closeEditors();
    await ui.clickAction(ui.row('Modes', /^rooroo-planner/), 'Preview Instructions');
    await ui.find('.editor-actions .action-label[aria-label^="Preview Whole Prompt"]').click();
    await ui.see('.tab.active', 'rooroo-planner.whole.md');
    await ui.seeText(PREVIEW, /^You /m);
    await ui.closeEditors();
  },

  async "the installed program's storage and settings count, unless the workspace names the other"({ ui, disk }) {
    await ui.seeRows('Modes', /^AGENTS.md ?skipped/m);
    await ui.setExpanded(ui.row('Modes', /^rooroo-developer/), false);
    await ui.seeRows('Modes', /^zoo-helper.*global/m);
    const settings = disk.read('studio/.roo/roo-ls.yaml');
    disk.write('studio/.roo/roo-ls.yaml', 'target: roo\n');
    await ui.seeRows('Modes', /^roo-helper.*global.*\narchitect/m);
    disk.write('studio/.roo/roo-ls.yaml', settings);
    await ui.seeRows('Modes', /^zoo-helper/m);
  },

  async 'New Skill and New Command write files that Roo loads, with their placeholders marked'({ ui, disk }) {
    await ui.command('roo-ls: New Skill…');
    await ui.pick('Who is offered the skill?', 'All modes');
    await ui.fill('New Skill (1/2)', 'PDF');
    await ui.see('.quick-input-message', 'There is a skill `pdf` already');
    await ui.enter('New Skill (1/2)', 'Release notes');
    await ui.enter('New Skill (2/2)', 'Use for: "notes".');
    await ui.seeFocusIn('SKILL.md');
    await ui.page.locator('.editor-instance .squiggly-warning').waitFor({ state: 'attached' });
    await seeHover(ui, 6, 3, /still the placeholder/);
    await ui.command('roo-ls: New Command…');
    await ui.enter('New Command (1/2)', 'ship');
    await ui.enter('New Command (2/2)', 'Ship it.');
    await ui.seeFocusIn('ship.md');
    const { skills, commands } = JSON.parse(disk.cli('-C', '../studio', 'inspect', 'code', '--format=json'));
    assert.equal(skills.find(({ name }) => name === 'release-notes').description, 'Use for: "notes".');
    assert.equal(commands.find(({ name }) => name === 'ship').description, 'Ship it.');
    await ui.closeEditors();
  },

  async 'a mode is exported, and an import asks before it overwrites'({ ui, disk }) {
    const exported = disk.cli('-C', '../studio', 'export', 'rooroo-analyzer');
    await ui.contextMenu(ui.row('Modes', /^rooroo-analyzer/), 'Export Mode');
    await ui.see('.quick-input-title', 'Export rooroo-analyzer');
    await eventually(async () => {
      assert.equal(await ui.find('.quick-input-box input').inputValue(), disk.path(`studio/${EXPORT}`));
    });
    await ui.press('Enter');
    await ui.seeFocusIn(EXPORT);
    assert.equal(disk.read(`studio/${EXPORT}`), exported);
    await ui.closeEditors();

    disk.write('studio/shared.yaml', exported.replace('Count twice.', 'Count thrice.'));
    await ui.command('roo-ls: Import Mode…');
    await ui.see('.quick-input-title', 'Import Mode');
    await ui.find('.quick-input-list .monaco-list-row .label-name', 'shared.yaml').click();
    await ui.dialog(/09-late.md exists with different content/, 'Import');
    await eventually(() => assert.match(disk.read('studio/.roo/rules-rooroo-analyzer/09-late.md'), /thrice/));
    await ui.see('.monaco-editor.focused');
    await ui.closeEditors();
  },
};
