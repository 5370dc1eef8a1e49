import assert from 'node:assert/strict';

import { eventually } from '../eventually.mjs';

const SETTINGS = 'shop/.vscode/settings.json';
const starts = (disk) => (disk.has('starts') ? disk.read('starts').match(/--stdio/g)?.length : 0);

export default {
  async 'the bundled server reports problems, although an untrusted workspace names another'({ ui, disk }) {
    disk.write('own-server', `#!/bin/sh\necho "$1" >>'${disk.path('starts')}'\nexec '${disk.bundled}' "$@"\n`, 0o755);
    disk.write(SETTINGS, { 'roo-ls.path': disk.path('own-server') });
    await ui.load({ folder: disk.path('shop') });
    await ui.see('[id="status.workspaceTrust"]', 'Restricted Mode');
    await ui.command('View: Focus Problems (Errors, Warnings, Infos)');
    await ui.see('.markers-panel .monaco-list-row', 'shadowed-rules');
    assert.equal(disk.has('starts'), false);
  },

  async 'no task can be run in an untrusted workspace'({ ui }) {
    await ui.showContainer('roo-ls');
    await ui.widenSideBar(440);
    await ui.row('Tasks', 'Store a reason').hover();
    await ui.see('.pane-header .action-label[aria-label="Run Next Task"][aria-disabled="true"]');
  },

  async 'a trusted workspace chooses the server'({ ui, disk }) {
    await ui.command('Workspaces: Manage Workspace Trust');
    await ui.find('.workspace-trust-editor .monaco-button', /^Trust(?! Parent)/).click();
    await ui.seeNo('[id="status.workspaceTrust"]');
    await eventually(() => assert.ok(starts(disk) > 0));
    await ui.closeEditors();
  },

  async 'the server restarts, and the output channel says so'({ ui, disk }) {
    await ui.seeRows('Modes', /rooroo-developer/);
    const before = starts(disk);
    await ui.command('roo-ls: Restart Server');
    await eventually(() => assert.ok(starts(disk) > before));
    await ui.command('roo-ls: Show Output');
    await ui.seeText('.part.panel .view-lines', /Starting roo-ls \d\S+ from\s+\S+own-server/);
    await ui.command('View: Toggle Panel Visibility');
  },

  async 'a server that cannot start gets one plain message'({ ui, disk, screenshot }) {
    disk.write(SETTINGS, { 'roo-ls.path': 'tools/missing' });
    await ui.see('.welcome-view-content', 'The roo-ls server is not running.');
    await ui.command('Notifications: Show Notifications');
    await ui.seeText('.notifications-center', /roo-ls cannot start: \S+shop\/tools\/missing was not found/);
    assert.equal(
      await ui.page.locator('.notifications-center .notification-list-item', { hasText: 'roo-ls' }).count(),
      1,
    );
    await screenshot('cannot-start');
    await ui.clearNotifications();
    disk.write(SETTINGS, {});
    await ui.seeRows('Modes', /rooroo-developer/);
  },

  async "Roo's files have their languages"({ ui, disk }) {
    disk.write('shop/.roo/modes', 'customModes: []\n');
    const languages = {
      '.roomodes': 'YAML',
      '.roorules-rooroo-developer': 'Markdown',
      '.rooroo/queue.jsonl': 'JSON Lines',
      '.roo/modes': 'YAML',
    };
    for (const [file, language] of Object.entries(languages)) {
      await ui.open(file);
      await ui.see('[id="status.editor.mode"]', language);
    }
    await ui.closeEditors();
    disk.delete('shop/.roo/modes');
  },
};
