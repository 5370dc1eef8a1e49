// VS Code in a browser, driven as a user would: by keys, clicks and what is on the screen.
//
// Nothing here waits for a fixed time. A menu that may open too early, or be closed by a redraw, is opened again.

import assert from 'node:assert/strict';

import { chromium } from 'playwright-core';

import { PATIENCE_MS, eventually } from './eventually.mjs';
import { findProgram } from './sandbox.mjs';

const LOOPBACK_ONLY = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';

export async function launchBrowser() {
  const advice = 'Install it with `apt-get install chromium`';
  const executablePath = findProgram('CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome'], advice);
  const args = ['--disable-gpu', '--disable-quic', '--no-proxy-server', '--disable-lcd-text', LOOPBACK_ONLY];
  return chromium.launch({ executablePath, args, timeout: PATIENCE_MS });
}

/** Editors and terminals draw spaces as no-break spaces. */
const spaced = (text) => text.replaceAll('\u00a0', ' ');

export class Workbench {
  static async signIn(browser, address, password) {
    const permissions = ['clipboard-read', 'clipboard-write'];
    const context = await browser.newContext({ baseURL: address, viewport: { width: 1400, height: 860 }, permissions });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    await page.goto('/healthz');
    const submit = async (form) => {
      await fetch('/login', { method: 'POST', body: new URLSearchParams(form), redirect: 'manual' });
    };
    await page.evaluate(submit, { password });
    return new Workbench(page);
  }

  constructor(page) {
    this.page = page;
  }

  /** `place` is `{ folder }` or `{ workspace }`. */
  async load(place) {
    await this.page.goto(`/?${new URLSearchParams(place)}`);
    await this.see('.explorer-folders-view .monaco-list-row');
  }

  find(selector, hasText) {
    return this.page.locator(selector, { hasText }).filter({ visible: true }).first();
  }

  see(selector, hasText) {
    return this.find(selector, hasText).waitFor();
  }

  seeNo(selector, hasText) {
    return this.find(selector, hasText).waitFor({ state: 'hidden' });
  }

  /** Waits until the text of all that `selector` finds matches, and shows that text if it never does. */
  seeText(selector, pattern) {
    return eventually(async () => {
      assert.match(spaced((await this.page.locator(selector).allInnerTexts()).join('\n')), pattern);
    });
  }

  press(keys) {
    return this.page.keyboard.press(keys);
  }

  type(text) {
    return this.page.keyboard.insertText(text);
  }

  /** Runs a command from the palette. */
  command(title) {
    return this.#quickOpen(`>${title}`, title);
  }

  async open(file) {
    await this.#quickOpen(file, file.split('/').at(-1));
    await this.seeTab(file.split('/').at(-1));
    await this.see('.editor-group-container.active .monaco-editor.focused');
  }

  async goToLine(line) {
    await this.#quickOpen(`:${line}`, new RegExp(`line ${line}\\b`, 'i'));
    await this.see('[id="status.editor.selection"]', `Ln ${line},`);
  }

  async closeEditors() {
    await this.command('View: Close All Editor Groups');
    await this.seeNo('.tab');
  }

  async #quickOpen(typed, label) {
    const row = this.find('.quick-input-list').getByText(label, { exact: true }).first();
    await eventually(async (briefly) => {
      if (await this.find('.quick-input-box input').isVisible()) await this.press('Escape');
      await this.press('F1');
      await this.find('.quick-input-box input').fill(typed, briefly);
      await row.waitFor(briefly);
    });
    await row.click();
  }

  /** Picks a row of the list whose placeholder is `question`. */
  async pick(question, label) {
    await this.page.getByPlaceholder(question).waitFor();
    await this.find('.quick-input-list .monaco-list-row .label-name', label).click();
  }

  /** Types into the input box whose title is `title`. */
  async fill(title, text) {
    await this.see('.quick-input-title', title);
    await this.find('.quick-input-box input').fill(text);
  }

  async enter(title, text) {
    await this.fill(title, text);
    await this.press('Enter');
    await this.seeNo('.quick-input-title', title);
  }

  seeTab(name) {
    return this.see('.editor-group-container.active .tab.active', name);
  }

  /** The whole text of the editor in a column, of which the page holds only the visible lines. */
  async textOf(column, briefly) {
    const group = this.page.locator('.editor-group-container').nth(column - 1);
    await group.locator('.tab.active').click(briefly);
    await group.locator('.monaco-editor.focused').waitFor(briefly);
    await this.press('Control+A');
    await this.press('Control+C');
    await this.press('Control+Home');
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async showContainer(name) {
    const title = this.find('.part.sidebar .title-label', new RegExp(name, 'i'));
    if (!(await title.isVisible())) await this.find(`.activitybar .action-label[aria-label^="${name}"]`).click();
    await title.waitFor();
  }

  pane(name) {
    return this.page.locator('.part.sidebar .pane', {
      has: this.page.locator('.pane-header .title', { hasText: name }),
    });
  }

  row(pane, hasText) {
    return this.pane(pane).locator('.monaco-list-row', { hasText }).first();
  }

  /** Waits until the rows of a view, one on each line and from the top down, match. */
  seeRows(pane, pattern) {
    const read = (rows) => {
      const ordered = rows.sort((a, b) => a.dataset.index - b.dataset.index);
      return ordered.map((row) => row.innerText.replace(/\s+/g, ' ').trim()).join('\n');
    };
    return eventually(async () => {
      assert.match(await this.pane(pane).locator('.monaco-list-row').evaluateAll(read), pattern);
    });
  }

  setExpanded(element, isExpanded) {
    return eventually(async (briefly) => {
      const isRight = (await element.getAttribute('aria-expanded', briefly)) === String(isExpanded);
      if (!isRight) await element.click({ position: { x: 60, y: 10 }, ...briefly });
      await element.and(this.page.locator(`[aria-expanded="${isExpanded}"]`)).waitFor(briefly);
    });
  }

  /** Clicks a button that shows while the mouse is over `holder`. */
  async clickAction(holder, name) {
    const button = holder.locator(`.action-label[aria-label^="${name}"]`).first();
    await eventually(async (briefly) => {
      await holder.hover(briefly);
      await button.hover(briefly);
    });
    await button.click();
  }

  async contextMenu(element, label) {
    const item = this.page.getByRole('menuitem', { name: label });
    await eventually(async (briefly) => {
      if (await this.page.getByRole('menu').isVisible()) await this.press('Escape');
      await element.click({ button: 'right', ...briefly });
      await item.hover(briefly);
      await item.and(this.page.locator(':focus')).waitFor(briefly);
    });
    // A menu ignores clicks for its first moments.
    await this.press('Enter');
  }

  async lightBulb(title) {
    const action = this.find('.action-widget .monaco-list-row', title);
    await eventually(async (briefly) => {
      if (await this.find('.action-widget').isVisible()) await this.press('Escape');
      await this.press('Control+.');
      await action.waitFor(briefly);
    });
    await eventually(async (briefly) => {
      if ((await action.getAttribute('class', briefly)).includes('focused')) return;
      await this.press('ArrowDown');
      throw new Error(`cannot reach ${title}`);
    });
    await this.press('Enter');
  }

  /** Clicks a button of a notification. The centre keeps it after its toast has gone. */
  async notification(text, button) {
    const notice = this.find('.notifications-center .notification-list-item', text);
    await this.command('Notifications: Show Notifications');
    await notice.getByRole('button', { name: button }).click();
    await notice.waitFor({ state: 'hidden' });
    await this.clearNotifications();
  }

  async clearNotifications() {
    await this.command('Notifications: Clear All Notifications');
    await this.seeNo('.notification-list-item');
  }

  /** Holds `row` over `target` until that shows that it would take it. */
  async drag(row, target) {
    await row.hover();
    await this.page.mouse.down();
    await eventually(async () => {
      const { x, y, height } = await target.boundingBox();
      await this.page.mouse.move(x + 100, y + height / 2);
      await this.page.mouse.move(x + 120, y + height / 2, { steps: 2 });
      assert.match(await target.getAttribute('class'), /drop-target/);
    });
    await this.page.mouse.up();
  }

  async widenSideBar(width) {
    const { x, width: now } = await this.find('.part.sidebar').boundingBox();
    await this.page.mouse.move(x + now, 400);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width, 400, { steps: 3 });
    await this.page.mouse.up();
  }
}
