import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';

/** Opens the walkthrough at a step, checks that its page has loaded, and clicks one of its buttons. */
async function takeStep(ui, title, heading, button) {
  await ui.command('Welcome: Open Walkthrough...');
  await ui.pick('Select a walkthrough to open', 'Get Started with roo-ls');
  await ui.find('.getting-started-step .step-title', title).click();
  await ui.overview.getByRole('heading', { name: heading }).waitFor();
  return ui.find('.getting-started-step.expanded .monaco-button', button);
}

export default {
  async 'the walkthrough leads from an empty folder to a plan'({ ui, disk, screenshot }) {
    disk.configure({ 'security.workspace.trust.enabled': false });
    disk.write('fresh/README.md', '# Fresh\n');
    await ui.load({ folder: disk.path('fresh') });

    const initialize = await takeStep(ui, 'Set up the workspace', 'What roo-ls checks', 'Initialize Workspace');
    await screenshot('walkthrough');
    await initialize.click();
    await ui.seeFocusIn('01-project.md');
    await ui.closeEditors();

    await (await takeStep(ui, 'See what a mode is sent', 'Preview and Overview', 'Show Overview')).click();
    // Keys are lost while a webview loads, so this tab is closed with the mouse.
    await ui.clickAction(ui.find('.tab', 'Overview'), 'Close');
    await ui.seeNo('.tab', 'Overview');
    await ui.closeEditors();

    await (await takeStep(ui, 'Add the team', 'The team', 'Add the Team')).click();
    await ui.seeFocusIn('.roomodes');
    await eventually(() => assert.match(disk.read('fresh/.roomodes'), /rooroo-planner/));
    await ui.closeEditors();

    await (await takeStep(ui, 'Plan a goal and run it', 'Where tasks run', 'Plan a Goal')).click();
    await ui.see('.quick-input-message', 'The Planner splits the goal');
    await screenshot('walkthrough-plan');
    await ui.press('Escape');
  },
};
