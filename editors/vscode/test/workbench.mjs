// VS Code in a browser, driven as a user would: by keys, clicks and what is on the screen.
//
// Nothing here waits for a fixed time. Each action is done once, when the screen shows that it can be.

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

const ACTIVE_GROUP = '.editor-group-container.active';
const NOTIFICATION = '.notification-list-item';
const LIGHT_BULB = '.lightBulbWidget, .codicon-gutter-lightbulb';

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
  visit(place) {
    return this.page.goto(`/?${new URLSearchParams(place)}`);
  }

  async load(place) {
    await this.visit(place);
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

  /** Waits until the text of all elements of `selector` matches. A failure shows that text. */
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

  /** Runs a command from the palette, which lists those that are enabled at the moment when it opens. */
  command(title) {
    return this.#quickOpen(`>${title}`, title);
  }

  async open(file) {
    const name = file.split('/').at(-1);
    await this.#quickOpen(file, name);
    await this.seeFocusIn(name);
  }

  async goToLine(line, column = 1) {
    await this.#quickOpen(`:${line}:${column}`, new RegExp(`line ${line}\\b`, 'i'));
    await this.see('[id="status.editor.selection"]', new RegExp(`Ln ${line}, Col ${column}\\b`));
  }

  /** Selects from the cursor to the end of `line` in one move, so that no light bulb shows for a part of that. */
  selectThrough(line) {
    return this.find(`${ACTIVE_GROUP} .line-numbers`, new RegExp(`^${line}$`)).click({ modifiers: ['Shift'] });
  }

  /**
   * Ctrl+clicks a link in an editor. The editor replaces the link's element when the mouse enters it with Ctrl down, so
   * the click goes to its position and not to the element.
   */
  async followLink(text) {
    const { x, y, height } = await eventually(async () => {
      const box = await this.find('.editor-instance .detected-link', text).boundingBox();
      assert.ok(box, `the link ${text} is being redrawn`);
      return box;
    });
    await this.page.keyboard.down('Control');
    await this.page.mouse.move(x + 5, y + height / 2);
    await this.see('.editor-instance .detected-link-active');
    await this.page.mouse.down();
    await this.page.mouse.up();
    await this.page.keyboard.up('Control');
  }

  async closeEditors() {
    await this.command('View: Close All Editor Groups');
    await this.seeNo('.tab');
  }

  /** Accepts with Enter, because late results redraw the rows and a click can then be lost. */
  async #quickOpen(typed, label) {
    const input = this.find('.quick-input-box input');
    await input.waitFor({ state: 'hidden' });
    await this.press('F1');
    await input.fill(typed);
    await this.find('.quick-input-list .monaco-list-row.focused').getByText(label, { exact: true }).first().waitFor();
    await input.press('Enter');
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
    return this.see(`${ACTIVE_GROUP} .tab.active`, name);
  }

  /** A tab appears before its file has loaded and has the focus. Until then, keys go elsewhere. */
  async seeFocusIn(name) {
    await this.seeTab(name);
    await this.see(`${ACTIVE_GROUP} .monaco-editor.focused[data-uri$="/${name}"]`);
  }

  async focusColumn(column, name) {
    await this.press(`Control+${column}`);
    await this.seeFocusIn(name);
  }

  /** Copies the text of the focused editor, of which the page holds only the visible lines, and compares it. */
  async seeWholeText(expected) {
    await this.press('Control+A');
    await this.press('Control+C');
    // This puts the cursor back.
    await this.press('Control+U');
    const clipboard = () => this.page.evaluate(() => navigator.clipboard.readText());
    await eventually(async () => assert.equal(await clipboard(), expected));
  }

  async showContainer(name) {
    await this.find(`.activitybar .action-label[aria-label^="${name}"]`).click();
    await this.see('.part.sidebar .title-label', new RegExp(name, 'i'));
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

  async setExpanded(element, isExpanded) {
    const isRight = (await element.getAttribute('aria-expanded')) === String(isExpanded);
    if (!isRight) await element.click({ position: { x: 60, y: 10 } });
    await element.and(this.page.locator(`[aria-expanded="${isExpanded}"]`)).waitFor();
  }

  /** Clicks a button that shows while the mouse is over `holder`. */
  async clickAction(holder, name) {
    await holder.hover();
    await holder.locator(`.action-label[aria-label^="${name}"]`).first().click();
  }

  async contextMenu(element, label) {
    const item = this.page.getByRole('menuitem', { name: label });
    await element.click({ button: 'right' });
    await item.hover();
    await item.and(this.page.locator(':focus')).waitFor();
    // A menu ignores clicks for its first moments.
    await this.press('Enter');
  }

  /** Waits until the tooltip of a row matches. A right click gives the row the focus without opening it. */
  async seeTooltip(row, pattern) {
    await row.click({ button: 'right' });
    await this.see('.monaco-menu');
    await this.press('Escape');
    await this.seeNo('.monaco-menu');
    await this.press('Control+K');
    await this.press('Control+I');
    await this.seeText('.workbench-hover', pattern);
  }

  seeNoLightBulb() {
    return this.seeNo(LIGHT_BULB);
  }

  /** Soon after the cursor has moved, VS Code looks for actions by itself, and that cancels a request made earlier. */
  async lightBulb(title) {
    const rows = '.action-widget .monaco-list-row.action';
    await this.see(LIGHT_BULB);
    await this.press('Control+.');
    await this.see(rows, title);
    const place = (await this.page.locator(rows).allInnerTexts()).findIndex((text) => text.includes(title));
    for (let count = 0; count < place; count++) await this.press('ArrowDown');
    await this.see(`${rows}.focused`, title);
    await this.press('Enter');
  }

  /**
   * Waits for a notification. The notification centre has those whose toast has gone. It closes by itself when its last
   * entry goes, such as a progress message, and what comes after that is a toast again.
   */
  async seeNotification(text) {
    await this.command('Notifications: Show Notifications');
    await this.see(NOTIFICATION, text);
  }

  /** Clicks a button of a notification. */
  async notification(text, button) {
    const notice = this.find(NOTIFICATION, text);
    await this.seeNotification(text);
    await notice.getByRole('button', { name: button }).click();
    await notice.waitFor({ state: 'hidden' });
  }

  /** Answers the dialog that says `text`. */
  async dialog(text, button) {
    await this.seeText('.monaco-dialog-box', text);
    await this.find('.monaco-dialog-box .monaco-button', button).click();
    await this.seeNo('.monaco-dialog-box', text);
  }

  /** The page of the Overview. */
  get overview() {
    return this.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  }

  async clearNotifications() {
    await this.command('Notifications: Clear All Notifications');
    await this.seeNo(NOTIFICATION);
  }

  /** Drags `row` over `target`, and drops it once `target` is highlighted. */
  async drag(row, target) {
    const { x, y, height } = await target.boundingBox();
    await row.hover();
    await this.page.mouse.down();
    // The first move only starts the drag.
    await this.page.mouse.move(x + 100, y + height / 2);
    await this.page.mouse.move(x + 120, y + height / 2, { steps: 2 });
    await target.and(this.page.locator('.drop-target')).waitFor();
    await this.page.mouse.up();
  }

  async resize(size) {
    await this.page.setViewportSize(size);
    await eventually(async () => assert.equal((await this.find('.part.statusbar').boundingBox()).width, size.width));
  }

  async widenSideBar(width) {
    const { x, width: now } = await this.find('.part.sidebar').boundingBox();
    await this.page.mouse.move(x + now, 400);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width, 400, { steps: 3 });
    await this.page.mouse.up();
  }
}
