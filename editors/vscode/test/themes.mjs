const THEMES = { dark: ['Dark Modern', 'vs-dark'], light: ['Light Modern', 'vs'] };
const NARROW = { width: 720, height: 860 };

/**
 * Pictures the screen in the dark theme, in the light one, and in a narrow window. `forManual` names one of these, and
 * `folder` is the one that is open.
 */
export async function screenshotEachTheme({ ui, disk, screenshot }, name, { folder, forManual, seeTheme }) {
  const take = (look) => screenshot(`${name}-${look}`, { isForManual: look === forManual });
  await ui.page.mouse.move(700, 10);
  for (const [look, [theme, className]] of Object.entries(THEMES)) {
    disk.write(`${folder}/.vscode/settings.json`, { 'workbench.colorTheme': theme });
    await ui.see(`.monaco-workbench.${className}`);
    await seeTheme?.(look);
    await take(look);
  }
  const usual = ui.page.viewportSize();
  await ui.resize(NARROW);
  await take('narrow');
  await ui.resize(usual);
}
