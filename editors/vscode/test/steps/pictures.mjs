import { screenshotEachTheme } from '../themes.mjs';

export default {
  async 'the views and the preview show in a dark and a light theme'({ ui, disk, screenshot }) {
    await ui.setExpanded(ui.row('Modes', /^rooroo-developer/), true);
    await ui.open('.roo/rules-rooroo-developer/02-coding.md');
    await ui.find('.codelens-decoration a', 'Preview').click();
    await ui.see('.monaco-editor[data-uri^="roo-preview:"] .detected-link');
    await ui.see('[id="roo-ls.roo-ls.mode"]', 'rooroo-developer');
    await screenshotEachTheme({ ui, disk, screenshot }, 'vscode', { folder: 'shop', forManual: 'dark' });
    await ui.closeEditors();
  },
};
