// Runs tasks in the chat of Zoo or Roo. `roo-ls queue dispatch` says what to send, and `queue report` judges the answer.

import { setTimeout as sleep } from 'node:timers/promises';

import * as vscode from 'vscode';

import type { Server } from '../server';
import { runCli } from '../tasks/cli';
import { askConsent } from '../tasks/consent';
import type { Run, Start } from '../tasks/request';
import { findTask, loadTasks } from '../tasks/teams';
import type { ChatStatus } from '../tasks/teams';
import { rememberRun } from '../tasks/unfinished';
import { messageOf, sentence, showingErrors, titleIn } from '../ui';
import { activateApi } from './api';
import type { Api, Product } from './api';
import { Chat } from './chat';
import type { ChatState, Ending } from './chat';
import { ActiveFolder } from './folder';
import { announce } from './outcome';
import type { Report } from './outcome';

const SAVED_RUN = 'run in chat';
export const STOPPED = 'Stopped in the Tasks view.';

interface Dispatched {
  taskId: string;
  mode: string;
  message: string;
}

interface ActiveRun {
  run: Run;
  product: Product;
  taskId?: string;
  phase: 'starting' | 'working' | 'verifying';
  isStopped: boolean;
  /** In dollars. A `budget` of 0 is no limit. */
  spent: number;
  budget: number;
  /** The user's own chat, if they have agreed that it is replaced. */
  replaceable?: string;
}

/** The last chat that roo-ls started. */
interface OwnChat {
  chat: Chat;
  run: Run;
  product: Product;
  /** Unset once the task has ended. */
  taskId?: string;
}

/** What is stored while a task is dispatched, in case the window is reloaded. */
interface SavedRun extends Pick<ActiveRun, 'run' | 'product'> {
  taskId: string;
  chat?: ChatState;
  extensionHost: number;
}

/** Has the agent work on a task that was dispatched. */
type Turn = (task: Dispatched) => Promise<Ending>;

export class ChatRunner implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly activeFolder = new ActiveFolder();
  private active?: ActiveRun;
  private own?: OwnChat;
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly workspaceState: vscode.Memento,
  ) {}

  dispose(): void {
    this.own?.chat.dispose();
    this.activeFolder.dispose();
    this.changed.dispose();
  }

  statusIn(folder: string): ChatStatus | undefined {
    if (this.active?.run.folder !== folder) return undefined;
    const { product, taskId, phase } = this.active;
    const chat = phase === 'working' ? this.own?.chat : undefined;
    return { name: product.name, taskId, activity: chat?.need ?? phase, cost: chat?.unreportedCost };
  }

  /** Returns once the run has ended. `firstTurn` is for a task whose chat is known already. */
  async start(product: Product, run: Run, start: Start, firstTurn?: Turn): Promise<void> {
    if (this.active) {
      const busy = titleIn(this.active.run.folder, `${this.active.product.name} is working on a task`);
      throw new Error(`${busy}; wait for it, or stop it in the Tasks view`);
    }
    const active: ActiveRun = { run, product, phase: 'starting', isStopped: false, spent: 0, budget: 0 };
    this.active = active;
    try {
      await rememberRun(this.server, this.workspaceState, { ...run, product }, async () => {
        let next = await this.runTask(active, start, firstTurn);
        while (next) next = await this.runTask(active, next);
      });
    } finally {
      this.active = undefined;
      this.update();
    }
  }

  /** Ends the run. Its task stays in the queue. */
  async stop(): Promise<void> {
    if (!this.active) return;
    this.active.isStopped = true;
    if (this.active.phase === 'verifying') await this.server.request('roo-ls/stop', { uri: this.active.run.folder });
    else this.own?.chat.stop(STOPPED);
  }

  /** Records that a task was cut off by a reload, which Zoo and Roo do not report, and offers to resume it. */
  async recover(): Promise<void> {
    const saved = this.workspaceState.get<SavedRun>(SAVED_RUN);
    if (!saved || !vscode.workspace.isTrusted) return;
    const { run, product, taskId } = saved;
    // The last window may still be closing, or be open in another tab. Its `verify` may still be running too.
    while (isOtherProcess(saved.extensionHost)) await sleep(1000);
    while ((await loadTasks(this.server, run.folder)).isRunning) await sleep(1000);
    const task = findTask(await loadTasks(this.server, run.folder), taskId);
    if (this.active) return;
    await this.workspaceState.update(SAVED_RUN, undefined);
    if (task?.state !== 'started' || !task.isInEditor) return;

    const api = await activateApi(product).catch(() => undefined);
    if (api && saved.chat) this.adopt(api, saved, saved.chat);
    const report = await this.report(run.folder, taskId, { error: `The window was closed while ${product.name} worked.` });
    this.announce(run, report);
  }

  /** Takes one task through one turn. Returns how the run goes on, if it does. */
  private async runTask(active: ActiveRun, start: Start, turn?: Turn): Promise<Start | undefined> {
    const { run, product } = active;
    const api = await activateApi(product);
    this.enter(active, 'starting');
    if (!(await this.prepare(api, active))) return undefined;
    const task = await this.dispatch(run.folder, start);
    if (!task) return undefined;

    this.enter(active, 'working', task.taskId);
    const working = turn ? turn(task) : this.handOver(api, active, task);
    const ending = await working.catch((error: unknown) => ({ error: `${product.name} failed: ${messageOf(error)}` }));
    this.enter(active, 'verifying', task.taskId);
    const report = await this.report(run.folder, task.taskId, ending);

    const next = nextStart(run, report);
    const overBudget = next && this.budgetProblem();
    if (overBudget) void vscode.window.showWarningMessage(overBudget);
    if (next && !overBudget && !active.isStopped) return next;
    this.announce(run, report);
    return undefined;
  }

  /** Returns whether a task may be dispatched now. Consent comes last, so that it covers what `dispatch` will read. */
  private async prepare(api: Api, active: ActiveRun): Promise<boolean> {
    const { run, product } = active;
    const modes = vscode.Uri.joinPath(vscode.Uri.parse(run.folder), '.roomodes').toString();
    const briefing = (await loadTasks(this.server, run.folder)).queue.find((task) => task.briefing)?.briefing;
    await this.activeFolder.switchTo(product, run.folder, briefing ?? modes, () => active.isStopped);
    if (active.isStopped || !(await this.mayReplaceChat(api, active))) return false;
    const agreed = await askConsent(this.server, this.workspaceState, run.folder, product);
    active.budget = agreed?.maxCost ?? 0;
    return agreed !== undefined && !active.isStopped;
  }

  private async mayReplaceChat(api: Api, active: ActiveRun): Promise<boolean> {
    const open = api.getCurrentTaskStack().at(-1);
    if (open === undefined || open === active.replaceable || this.own?.chat.state.stack.includes(open)) return true;
    const { name } = active.product;
    const question = { modal: true, detail: `If it is still working, it is stopped. It stays in ${name}'s history.` };
    if (!(await vscode.window.showWarningMessage(`Replace the open chat in ${name}?`, question, 'Replace'))) return false;
    active.replaceable = open;
    return true;
  }

  private async dispatch(folder: string, { taskId, answer, plan }: Start): Promise<Dispatched | undefined> {
    const words = ['queue', 'dispatch', '--format=json'];
    if (plan) words.push(`--plan=${plan.goal}`, ...plan.files.map((file) => `--link=${file}`));
    if (answer !== undefined) words.push(`--answer=${answer}`);
    if (taskId !== undefined) words.push('--', taskId);
    const { status, output, messages } = await runCli(this.server, folder, words);
    if (output === '' || status === 2) throw new Error(messages);
    const task = JSON.parse(output) as Dispatched | { taskId: null };
    if (task.taskId !== null) return task;
    if (status === 0) void vscode.window.showInformationMessage(sentence(messages));
    else void vscode.window.showWarningMessage(sentence(messages));
    return undefined;
  }

  /** Sends the task to its own chat if that is still open, as after a failed verification, or else to a new one. */
  private async handOver(api: Api, active: ActiveRun, { taskId, mode, message }: Dispatched): Promise<Ending> {
    const earlier = this.chatOf(active.run.folder, taskId);
    if (!(await this.mayReplaceChat(api, active))) return { error: `Another chat is open in ${active.product.name}.` };
    if (active.isStopped) return { error: STOPPED };
    if (earlier?.isOpen && earlier.isInItsMode && earlier.state.mode === mode) return earlier.continue(message);

    this.release();
    const id = await api.startNewTask({ text: message, configuration: { mode } });
    const chat = this.adopt(api, { ...active, taskId }, { mode, stack: [id], costs: {}, reportedCost: 0 });
    const ending = chat.follow();
    if (this.active?.isStopped) chat.stop(STOPPED);
    return ending;
  }

  private async report(folder: string, taskId: string, ending: Ending): Promise<Report> {
    const chat = this.chatOf(folder, taskId);
    const cost = chat?.unreportedCost;
    const words = ['queue', 'report', '--format=json'];
    if (cost !== undefined) words.push(`--cost=${cost.toFixed(6)}`);
    if ('error' in ending) words.push(`--error=${ending.error}`);
    const input = 'answer' in ending ? ending.answer : '';
    const { status, output, messages } = await runCli(this.server, folder, [...words, '--', taskId], input);
    if (output === '') throw new Error(messages);
    const report = { ...(JSON.parse(output) as Omit<Report, 'status'>), status };
    if (chat) chat.state.reportedCost += cost ?? 0;
    if (this.active) this.active.spent += cost ?? 0;
    if (chat && this.own && ['done', 'failed'].includes(report.outcome)) this.own.taskId = undefined;
    return report;
  }

  private announce(run: Run, report: Report): void {
    const own = this.chatOf(run.folder, report.taskId) && this.own;
    const resume = own && (() => this.resume(own, report.taskId));
    void showingErrors(announce)(this.server, run.folder, report, resume);
  }

  /** Goes on in the chat of a task that was stopped, or in a new one if that is gone or has left its mode. */
  private async resume(own: OwnChat, taskId: string): Promise<void> {
    const { chat, run, product } = own;
    const isInHistory = await (await activateApi(product)).isTaskInHistory(chat.state.stack[0] ?? '');
    const mustReopen = own === this.own && isInHistory && !chat.isOpen;
    await this.start(product, run, { taskId }, mustReopen ? ({ message }) => chat.continue(message) : undefined);
  }

  /** The user has gone on in the chat itself. If its task is unfinished, that resumes the task or answers it. */
  private async pickUp(own: OwnChat, text?: string): Promise<void> {
    const { chat, run, product, taskId } = own;
    if (this.active || taskId === undefined || !chat.isInItsMode) {
      this.release();
      return;
    }
    const ending = chat.follow();
    let isFollowed = false;
    try {
      const tasks = await loadTasks(this.server, run.folder);
      const state = tasks.isRunning ? undefined : findTask(tasks, taskId)?.state;
      if (state !== 'stopped' && state !== 'queued' && state !== 'waiting') return;
      await this.start(product, run, { taskId, answer: state === 'waiting' ? text : undefined }, () => {
        isFollowed = true;
        return ending;
      });
    } finally {
      if (!(isFollowed as boolean) && own === this.own) this.release();
    }
  }

  private chatOf(folder: string, taskId: string): Chat | undefined {
    return this.own?.run.folder === folder && this.own.taskId === taskId ? this.own.chat : undefined;
  }

  private adopt(api: Api, { run, product, taskId }: Omit<OwnChat, 'chat'>, state: ChatState): Chat {
    const chat = new Chat(api, product.name, state, {
      onDidChange: this.update.bind(this),
      onDidContinue: (text) => void showingErrors(() => this.pickUp(own, text))(),
      reasonToStop: this.budgetProblem.bind(this),
    });
    const own: OwnChat = { chat, run, product, taskId };
    this.own = own;
    this.update();
    return chat;
  }

  /** Stops following the last chat. From then on it counts as the user's own. */
  private release(): void {
    this.own?.chat.dispose();
    this.own = undefined;
  }

  private budgetProblem(): string | undefined {
    if (!this.active?.budget) return undefined;
    const { budget, spent } = this.active;
    const total = spent + (this.own?.chat.unreportedCost ?? 0);
    const problem = `The budget of $${budget.toFixed(2)} is exceeded: $${total.toFixed(2)} is spent.`;
    return total > budget ? `${problem} \`max-cost\` in .roo/roo-ls.yaml raises it.` : undefined;
  }

  private enter(active: ActiveRun, phase: ActiveRun['phase'], taskId?: string): void {
    Object.assign(active, { phase, taskId });
    this.update();
  }

  private update(): void {
    const { run, product, taskId } = this.active ?? {};
    const chat = run && taskId !== undefined ? this.chatOf(run.folder, taskId)?.state : undefined;
    const saved = taskId === undefined ? undefined : { run, product, taskId, chat, extensionHost: process.pid };
    void this.workspaceState.update(SAVED_RUN, saved);
    this.changed.fire();
  }
}

function nextStart({ extent }: Run, { taskId, outcome, next, status }: Report): Start | undefined {
  if (outcome === 'unverified') return { taskId };
  if (status !== 0 || extent === 'once') return undefined;
  if (extent === 'all') return {};
  return next === null ? undefined : { taskId: next };
}

function isOtherProcess(id: number): boolean {
  try {
    return id !== process.pid && process.kill(id, 0);
  } catch {
    return false;
  }
}
