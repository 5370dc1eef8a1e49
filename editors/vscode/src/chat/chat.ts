// Follows one chat of Zoo or Roo, including its subtasks, and tells how each turn in it ends.

import type { Api, Events, Message } from './api';

/** Zoo reports that a chat is idle this long after it has asked something. Its view has shown the buttons by then. */
const SETTLE_MS = 2000;
/** How long the start or the end of a subtask may take. Both begin with the same events as closing the chat. */
const HANDOVER_MS = 30_000;

/** The kinds of `ask` that do not hold the agent up. Those that are in neither list ask for an approval. */
const NEEDS_NOBODY = ['command_output', 'completion_result', 'resume_completed_task'];
const NEEDS_USER: Partial<Record<string, string>> = {
  followup: 'waits for your answer in the chat',
  api_req_failed: 'the provider failed; retry in the chat',
  resume_task: 'paused',
};

export type Ending = { answer: string } | { error: string };

/** What is needed to find a chat again after a reload. */
export interface ChatState {
  mode: string;
  /** The id of the chat's own task, followed by those of the subtasks that are open in it. */
  stack: string[];
  costs: Record<string, number>;
  /** The part of the costs that is in the log already. */
  reportedCost: number;
}

export interface ChatListener {
  onDidChange(): void;
  /** The user has continued the chat after its turn had ended, perhaps with a message. */
  onDidContinue(text?: string): void;
  /** Returns why the agent may not send another request, if it may not. */
  reasonToStop(): string | undefined;
}

export class Chat {
  private readonly handlers: { [Name in keyof Events]: (...values: Events[Name]) => void };
  private readonly seen = new Set<string>();
  private endTurn?: (ending: Ending) => void;
  private timer?: NodeJS.Timeout;
  private finalAnswer?: Message;
  /** The question or the request for approval that is open. */
  private asked?: Message;
  private lastTool?: string;
  /** Whether the task on top of the stack has left the view. A cancelled one stays there. */
  private isUnfocused = false;
  private hasCheckedMode = false;
  /** The message for a chat that is being opened again. */
  private messageOnReopening?: string;

  constructor(
    private readonly api: Api,
    private readonly name: string,
    readonly state: ChatState,
    private readonly listener: ChatListener,
  ) {
    this.handlers = {
      message: this.onMessage.bind(this),
      taskCreated: this.onCreated.bind(this),
      taskStarted: this.onContinued.bind(this),
      taskActive: this.onActive.bind(this),
      taskIdle: this.onIdle.bind(this),
      taskUnfocused: this.onUnfocused.bind(this),
      taskAborted: this.onAborted.bind(this),
      taskDelegated: this.onDelegated.bind(this),
      taskModeSwitched: this.onModeSwitched.bind(this),
      taskTokenUsageUpdated: this.onUsage.bind(this),
    };
    for (const [event, handler] of Object.entries(this.handlers)) api.on(event, handler);
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const [event, handler] of Object.entries(this.handlers)) this.api.off(event, handler);
  }

  get isOpen(): boolean {
    return this.api.getCurrentTaskStack().some((id) => this.state.stack.includes(id));
  }

  /** Only meaningful while the chat is open. A subtask has a mode of its own. */
  get isInItsMode(): boolean {
    return this.state.stack.length > 1 || this.api.getConfiguration().mode === this.state.mode;
  }

  /** What the chat needs from the user, if anything. */
  get need(): string | undefined {
    const kind = this.asked?.ask;
    if (kind === undefined || NEEDS_NOBODY.includes(kind)) return undefined;
    return NEEDS_USER[kind] ?? 'waits for your approval in the chat';
  }

  /** In dollars, or `undefined` if the chat has never named a cost. */
  get unreportedCost(): number | undefined {
    const costs = Object.values(this.state.costs);
    const total = costs.reduce((sum, cost) => sum + cost, 0);
    return costs.length > 0 ? Math.max(0, total - this.state.reportedCost) : undefined;
  }

  /** Follows the turn that is starting now, until the agent has completed it or has been stopped. */
  follow(): Promise<Ending> {
    this.hasCheckedMode = false;
    return new Promise((resolve) => (this.endTurn = resolve));
  }

  /** Starts another turn. A cancelled chat is resumed, and a completed one gets `message`. */
  async continue(message: string): Promise<Ending> {
    const ending = this.follow();
    if (this.isOpen) {
      await this.reply(message);
    } else {
      this.messageOnReopening = message;
      await this.api.resumeTask(this.top);
    }
    return ending;
  }

  /** Ends the turn, if there is one, and cancels the agent. */
  stop(error: string): void {
    if (!this.endTurn) return;
    this.end({ error });
    if (this.isOpen) void this.api.cancelCurrentTask();
  }

  private get top(): string {
    return this.state.stack.at(-1) ?? '';
  }

  private get isComplete(): boolean {
    return this.asked?.ask === 'completion_result';
  }

  private reply(message: string): Promise<void> {
    const isCancelled = this.asked?.ask === 'resume_task';
    this.asked = undefined;
    return isCancelled ? this.api.pressPrimaryButton() : this.api.sendMessage(message);
  }

  private end(ending: Ending): void {
    clearTimeout(this.timer);
    this.endTurn?.(ending);
    this.endTurn = this.messageOnReopening = undefined;
  }

  private complete(): void {
    this.end({ answer: this.finalAnswer?.text ?? '' });
  }

  private after(delay: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, delay);
  }

  private onMessage({ taskId, message }: Events['message'][0]): void {
    if (message.partial || !this.state.stack.includes(taskId)) return;
    const isFinalAnswer = message.say === 'completion_result' && taskId === this.state.stack[0];
    if (isFinalAnswer && message.ts >= (this.finalAnswer?.ts ?? 0)) this.finalAnswer = message;
    const key = `${taskId} ${message.ts} ${message.ask ?? message.say ?? ''}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);

    if (message.ask !== undefined) this.onAsk(taskId, message);
    else if (message.say === 'user_feedback') this.onContinued(taskId, message.text);
    else if (message.say === 'api_req_started') this.onRequest();
    this.listener.onDidChange();
  }

  private onAsk(id: string, message: Message): void {
    this.asked = message;
    this.lastTool = message.ask === 'tool' ? toolOf(message) : undefined;
    const waiting = this.messageOnReopening;
    if (waiting !== undefined && message.ask?.startsWith('resume_')) {
      this.messageOnReopening = undefined;
      this.after(SETTLE_MS, () => void this.reply(waiting));
    } else if (this.isComplete && id !== this.state.stack[0]) {
      // A subtask never asks this, so the user has started a chat of their own just when a subtask was proposed.
      this.state.stack.splice(1);
      this.asked = undefined;
      this.end({ error: `The chat in ${this.name} was replaced by another.` });
    } else if (this.isComplete) {
      // Roo may name the last cost only now, so the turn ends when the chat is idle.
      this.after(2 * SETTLE_MS, this.complete.bind(this));
    }
  }

  private onRequest(): void {
    // An approval that is given automatically sends no event of its own.
    this.asked = this.lastTool = undefined;
    if (!this.hasCheckedMode && !this.isInItsMode) this.stopInMode(this.api.getConfiguration().mode ?? '');
    this.hasCheckedMode = true;
    const reason = this.listener.reasonToStop();
    if (reason !== undefined) this.stop(reason);
  }

  private stopInMode(mode: string): void {
    const advice = `Check that ${this.name} lists that mode, and open no file of another folder while it works.`;
    this.stop(`${this.name} is in mode \`${mode}\`, but the task is for \`${this.state.mode}\`. ${advice}`);
  }

  private onModeSwitched(id: string, mode: string): void {
    if (id === this.state.stack[0] && mode !== this.state.mode && this.lastTool !== 'newTask') this.stopInMode(mode);
  }

  private onContinued(id: string, text?: string): void {
    if (!this.endTurn && this.state.stack.includes(id)) this.listener.onDidContinue(text);
  }

  private onActive(id: string): void {
    if (id !== this.top) return;
    clearTimeout(this.timer);
    this.asked = undefined;
    this.listener.onDidChange();
  }

  private onIdle(id: string): void {
    if (id === this.top && this.isComplete) this.complete();
  }

  private onUnfocused(id: string): void {
    if (id === this.top) this.isUnfocused = true;
  }

  private onAborted(id: string): void {
    if (id !== this.top || !this.endTurn) return;
    const isHandover = this.lastTool === 'newTask' || this.lastTool === 'finishTask';
    const closed = { error: `The chat in ${this.name} was closed, or replaced by another.` };
    if (this.isComplete) this.complete();
    else if (this.isUnfocused) this.after(isHandover ? HANDOVER_MS : SETTLE_MS, this.end.bind(this, closed));
    else this.end({ error: `The task was cancelled in ${this.name}.` });
  }

  private onCreated(id: string): void {
    // Roo does not say which task is a subtask, so that is known from the tool that was just approved.
    const isSubtask = this.endTurn !== undefined && this.isUnfocused && this.lastTool === 'newTask';
    if (isSubtask || this.state.stack.includes(id)) this.enter(id);
  }

  private onDelegated(parent: string, child: string): void {
    if (parent === this.top) this.enter(child);
  }

  /** Follows a new subtask, or a task of the stack that is in the view again. */
  private enter(id: string): void {
    const index = this.state.stack.indexOf(id);
    if (index < 0) this.state.stack.push(id);
    else this.state.stack.splice(index + 1);
    clearTimeout(this.timer);
    this.isUnfocused = false;
    this.asked = this.lastTool = undefined;
    this.listener.onDidChange();
  }

  private onUsage(id: string, { totalCost }: Events['taskTokenUsageUpdated'][1]): void {
    if (!this.state.stack.includes(id)) return;
    this.state.costs[id] = totalCost;
    this.listener.onDidChange();
  }
}

function toolOf({ text }: Message): string | undefined {
  try {
    return (JSON.parse(text ?? '') as { tool?: string }).tool;
  } catch {
    return undefined;
  }
}
