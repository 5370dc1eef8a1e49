import assert from 'node:assert/strict';

const RULE = '.roo/rules-rooroo-developer/02-coding.md';
const PREVIEW = '.monaco-editor[data-uri^="roo-preview:"] .view-lines';
const STATUS = '[id="roo-ls.roo-ls.mode"]';

/** Waits until the visible part of the preview matches `sign`, and then compares all of it. */
async function seePreview(ui, sign, expected) {
  await ui.seeText(PREVIEW, sign);
  await ui.focusColumn(2, 'rooroo-developer.md');
  await ui.seeWholeText(expected);
}

export default {
  async 'the code lens opens the exact instructions beside the editor'({ ui, disk }) {
    await ui.open(RULE);
    await ui.find('.codelens-decoration a', 'Preview').click();
    await ui.see('.editor-group-container:not(.active) .tab.active', 'rooroo-developer.md');
    await seePreview(ui, /Taking a task/, disk.cli('preview', 'rooroo-developer'));
  },

  async 'the preview is read-only'({ ui }) {
    await ui.press('x');
    await ui.see('.monaco-editor-overlaymessage', 'This is a preview');
    await ui.press('Escape');
  },

  async 'the preview follows unsaved text'({ ui, disk }) {
    const saved = disk.cli('preview', 'rooroo-developer');
    await ui.goToLine(saved.split('\n').indexOf('# Changing code') + 1);
    await ui.focusColumn(1, '02-coding.md');
    await ui.goToLine(1);
    await ui.type('Typed, not saved. ');
    await seePreview(ui, /^Typed, not saved/m, saved.replace(`${RULE}:\n`, '$&Typed, not saved. '));
    assert.doesNotMatch(disk.read(`shop/${RULE}`), /Typed/);
    await ui.focusColumn(1, '02-coding.md');
    await ui.command('File: Revert File');
    await seePreview(ui, /^# Changing code/m, saved);
  },

  async 'the preview follows the settings, also after a restart'({ ui, disk }) {
    await ui.goToLine(1);
    await ui.command('roo-ls: Restart Server');
    const settings = { 'roo-ls.preview.language': 'de', 'roo-ls.preview.globalInstructions': 'Be brief.' };
    disk.write('shop/.vscode/settings.json', settings);
    const options = ['--language=de', '--global-instructions=Be brief.'];
    await seePreview(ui, /Be brief/, disk.cli('preview', 'rooroo-developer', ...options));
    disk.write('shop/.vscode/settings.json', {});
    await seePreview(ui, /English/, disk.cli('preview', 'rooroo-developer'));
  },

  async "a section's heading leads to its file"({ ui }) {
    await ui.followLink('01-task.md');
    await ui.seeFocusIn('01-task.md');
    await ui.closeEditors();
  },

  async 'the status item and the editor title follow the mode at the cursor'({ ui, disk }) {
    const listed = JSON.parse(disk.cli('modes', '--format=json')).modes;
    await ui.open('.roomodes');
    for (const slug of ['rooroo-navigator', 'rooroo-planner']) {
      const { line, tokens } = listed.find((mode) => mode.slug === slug);
      await ui.goToLine(line + 1);
      await ui.see(STATUS, `${slug} · ${tokens.toLocaleString('en')} tokens`);
    }
    await ui.find('.editor-actions .action-label[aria-label^="Preview Instructions"]').click();
    await ui.see('.tab.active', 'rooroo-planner.md');
    await ui.seeText(PREVIEW, /rules-rooroo-planner/);
    await ui.open('README.md');
    await ui.seeNo(STATUS);
  },

  async 'the palette asks for the mode where the file tells none'({ ui }) {
    await ui.open('.roo/rules/01-project.md');
    await ui.see(STATUS, /All modes · \d+ tokens/);
    await ui.command('roo-ls: Preview Instructions');
    await ui.pick('Preview which mode?', /^code$/);
    await ui.see('.tab.active', 'code.md');
    await ui.seeText(PREVIEW, /Working in this project/);
  },

  async 'two modes are compared in the diff editor'({ ui, screenshot }) {
    await ui.closeEditors();
    await ui.command('roo-ls: Compare Modes…');
    await ui.pick('Compare which mode?', 'rooroo-developer');
    await ui.pick('Compare rooroo-developer with', 'rooroo-analyzer');
    await ui.seeTab('rooroo-developer ↔ rooroo-analyzer');
    await ui.seeText('.monaco-diff-editor .modified .view-lines', /rules-rooroo-analyzer/);
    await ui.page.locator('.monaco-diff-editor .char-insert').first().waitFor({ state: 'attached' });
    await screenshot('compare');
    await ui.closeEditors();
  },
};
