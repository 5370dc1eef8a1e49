// Installs the packaged extension into a real VS Code, and uses it.
//
// Loading the workbench is slow, so the steps share one page, and each builds on those before it in its tour.
// TOURS=files,runs takes only those.
// Screenshots go to `test-results/`. With SCREENSHOTS=keep, those for the manual also go to `docs/images/`.

import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';

import { extensionFolder, repository } from '../scripts/platform.mjs';
import { Sandbox } from './sandbox.mjs';
import chat from './steps/chat.mjs';
import enqueueing from './steps/enqueueing.mjs';
import files from './steps/files.mjs';
import folders from './steps/folders.mjs';
import installation from './steps/installation.mjs';
import modes from './steps/modes.mjs';
import inspecting from './steps/inspecting.mjs';
import pictures from './steps/pictures.mjs';
import preview from './steps/preview.mjs';
import renames from './steps/renames.mjs';
import running from './steps/running.mjs';
import runs from './steps/runs.mjs';
import tasks from './steps/tasks.mjs';
import walkthrough from './steps/walkthrough.mjs';
import workflow from './steps/workflow.mjs';
import { Workbench, launchBrowser } from './workbench.mjs';

const results = path.join(extensionFolder, 'test-results');
const disk = new Sandbox();
let browser;
let ui;
const failed = new Set();

async function screenshot(name, { isForManual = false, clip } = {}) {
  const style = '.monaco-progress-container { display: none; }';
  const picture = await ui.page.screenshot({ style, clip, path: path.join(results, `${name}.png`) });
  if (isForManual && process.env.SCREENSHOTS === 'keep') {
    fs.writeFileSync(path.join(repository, 'docs/images', `${name}.png`), picture);
  }
}

// This is a step and not a hook, so that a missing program is reported only once.
const start = {
  async 'the package installs into code-server'() {
    fs.rmSync(results, { recursive: true, force: true });
    const address = await disk.start();
    browser = await launchBrowser();
    ui = await Workbench.signIn(browser, address, disk.password);
  },
};

after(async () => {
  await browser?.close();
  if (failed.size > 0 && ui) fs.cpSync(disk.path('data/logs'), path.join(results, 'logs'), { recursive: true });
  await disk.remove();
});

// Without this, an interrupted run would leave code-server running.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

const tours = {
  basics: { ...installation, ...preview, ...modes, ...pictures, ...tasks, ...enqueueing, ...running, ...folders },
  files: { ...inspecting, ...files },
  renames,
  runs,
  workflow,
  chat,
  walkthrough,
};
const chosen = process.env.TOURS?.split(',') ?? Object.keys(tours);
for (const [tour, steps] of [['start', start], ...chosen.map((name) => [name, tours[name]])]) {
  for (const [name, step] of Object.entries(steps)) {
    test(name, async (context) => {
      if (failed.has('start') || failed.has(tour)) return context.skip('an earlier step failed');
      try {
        await step({ ui, disk, screenshot });
      } catch (error) {
        failed.add(tour);
        // If the page has crashed, the step's own error says more than this one would.
        await screenshot(`failure-${tour}`).catch(() => undefined);
        throw error;
      }
    });
  }
}
