async function setTheme(ui, disk, name, className) {
  disk.write('shop/.vscode/settings.json', { 'workbench.colorTheme': name });
  await ui.see(`.monaco-workbench.${className}`);
}

export default {
  async 'the views and the preview show in a dark and a light theme'({ ui, disk, screenshot }) {
    await ui.setExpanded(ui.row('Modes', /^rooroo-developer/), true);
    await ui.open('.roo/rules-rooroo-developer/02-coding.md');
    await ui.find('.codelens-decoration a', 'Preview').click();
    await ui.see('.monaco-editor[data-uri^="roo-preview:"] .detected-link');
    await ui.see('[id="roo-ls.roo-ls.mode"]', 'rooroo-developer');
    await ui.page.mouse.move(700, 10);
    await setTheme(ui, disk, 'Dark Modern', 'vs-dark');
    await screenshot('vscode-dark', { isForManual: true });
    await setTheme(ui, disk, 'Light Modern', 'vs');
    await screenshot('vscode-light');
    await ui.closeEditors();
  },
};
