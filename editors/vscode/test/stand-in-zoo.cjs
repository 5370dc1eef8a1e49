// Stands in for the extension of Zoo Code or Roo Code. It sends the events that Zoo 3.78.0 and Roo 3.52.1 were seen to
// send, in the same order and with the same pauses. Its commands do what a user would do in the chat.
//
// Each turn of the agent takes the first list of steps out of ~/chat/turns.json. Calls of the API are appended to
// ~/chat/calls.jsonl. The tasks are kept in ~/chat/history.json, so that they outlast a reload.

const { exec, execSync } = require('node:child_process');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const vscode = require('vscode');

const IDLE_MS = 2000;
const STATE_AFTER_ASK = {
  completion_result: 'taskIdle',
  api_req_failed: 'taskIdle',
  resume_completed_task: 'taskIdle',
  resume_task: 'taskResumable',
};

const file = (name) => path.join(os.homedir(), 'chat', name);
const read = (name, fallback) => (fs.existsSync(file(name)) ? JSON.parse(fs.readFileSync(file(name), 'utf8')) : fallback);
const write = (name, value) => fs.writeFileSync(file(name), JSON.stringify(value));
const never = () => new Promise(() => undefined);

function activeFolder() {
  const shown = vscode.window.activeTextEditor?.document.uri;
  return ((shown && vscode.workspace.getWorkspaceFolder(shown)) ?? vscode.workspace.workspaceFolders[0]).uri.fsPath;
}

class StandIn extends EventEmitter {
  #history = read('history.json', {});
  #mode = 'code';
  #clock = Date.now();
  #folderChangedAt = 0;
  /** The task in the view: its `id`, and `respond` while it asks something. */
  #open;

  constructor(isZoo) {
    super();
    this.isZoo = isZoo;
    let folder = activeFolder();
    vscode.window.onDidChangeActiveTextEditor(() => {
      if (folder !== activeFolder()) this.#folderChangedAt = Date.now();
      folder = activeFolder();
    });
  }

  async startNewTask(task) {
    this.#note('startNewTask', task);
    this.close();
    // The modes of the folder that was active before are cached for ten seconds.
    const isKnown = Date.now() - this.#folderChangedAt > 10_000 && !fs.existsSync(file('lacks-modes'));
    this.#mode = isKnown ? task.configuration.mode : 'architect';
    const open = this.#create();
    setTimeout(() => void this.#begin(open, task.text));
    return open.id;
  }

  async resumeTask(id) {
    this.#note('resumeTask', id);
    this.close();
    void this.#offerToResume(this.#show(id));
  }

  async cancelCurrentTask() {
    this.#note('cancelCurrentTask');
    this.cancel();
  }

  async sendMessage(text) {
    this.#note('sendMessage', text);
    this.respond(text);
  }

  async pressPrimaryButton() {
    this.#note('pressPrimaryButton');
    this.respond();
  }

  async setConfiguration(values) {
    this.#note('setConfiguration', values);
  }

  async isTaskInHistory(id) {
    return id in this.#history;
  }

  getCurrentTaskStack() {
    return this.#open ? [this.#open.id] : [];
  }

  getConfiguration() {
    return { mode: this.#mode };
  }

  startOwnChat() {
    this.close();
    void this.#begin(this.#create(), 'A question of my own', [{ complete: 'An answer.' }]);
  }

  respond(text) {
    this.#open.respond(text);
  }

  cancel() {
    const { id } = this.#open;
    this.emit('taskAborted', id);
    void this.#offerToResume(this.#show(id));
  }

  close() {
    if (!this.#open) return;
    const { id } = this.#open;
    this.#open = undefined;
    this.emit('taskUnfocused', id);
    this.emit('taskAborted', id);
  }

  #note(call, argument) {
    fs.appendFileSync(file('calls.jsonl'), `${JSON.stringify({ call, argument, isZoo: this.isZoo })}\n`);
  }

  #create() {
    const id = `chat-${++this.#clock}`;
    this.#history[id] = { mode: this.#mode, folder: activeFolder(), cost: 0 };
    write('history.json', this.#history);
    return this.#show(id);
  }

  #show(id) {
    this.#open = { id };
    this.#mode = this.#history[id].mode;
    this.emit('taskCreated', id);
    this.emit('taskFocused', id);
    return this.#open;
  }

  /** The work of a task that was aborted goes no further than its next pause. */
  async #pause(open, milliseconds) {
    await sleep(milliseconds);
    if (open !== this.#open) await never();
  }

  /** Sends a message as a part, then whole, and then once more. */
  #send({ id: taskId }, type, kind, text = '') {
    const message = { ts: ++this.#clock, type, [type]: kind, text };
    this.emit('message', { taskId, action: 'created', message: { ...message, text: text.slice(0, 9), partial: true } });
    this.emit('message', { taskId, action: 'updated', message });
    this.emit('message', { taskId, action: 'updated', message });
    return () => this.emit('message', { taskId, action: 'updated', message });
  }

  async #ask(open, kind, text) {
    const repeat = this.#send(open, 'ask', kind, text);
    const announce = () => open === this.#open && this.emit(STATE_AFTER_ASK[kind] ?? 'taskInteractive', open.id);
    const timer = setTimeout(announce, IDLE_MS);
    const answer = await new Promise((resolve) => (open.respond = resolve));
    clearTimeout(timer);
    await this.#pause(open, 10);
    this.emit('taskActive', open.id);
    this.emit('taskAskResponded', open.id);
    if (answer !== undefined) this.#send(open, 'say', 'user_feedback', answer);
    repeat();
  }

  async #begin(open, text, steps) {
    this.#send(open, 'say', 'text', text);
    this.emit('taskStarted', open.id);
    await this.#work(open, steps);
  }

  async #offerToResume(open) {
    await this.#pause(open, 10);
    await this.#ask(open, this.#history[open.id].isComplete ? 'resume_completed_task' : 'resume_task');
    this.emit('taskStarted', open.id);
    await this.#work(open);
  }

  async #work(open, given) {
    const [first = [], ...later] = given ? [given] : read('turns.json', []);
    if (!given) write('turns.json', later);
    for (const step of first) {
      this.#send(open, 'say', 'api_req_started', '{}');
      await this.#pause(open, 50);
      open = (await this.#step(open, step)) ?? open;
    }
  }

  async #step(open, { run, cost, until, ask, mode, subtask, finish, complete }) {
    const task = this.#history[open.id];
    const charge = () => {
      task.cost += cost ?? 0;
      write('history.json', this.#history);
      if (cost) this.emit('taskTokenUsageUpdated', open.id, { totalCost: task.cost }, {});
    };
    if (run) execSync(run, { cwd: task.folder });
    task.isComplete = complete !== undefined;
    // Roo's last cost can follow the completion.
    if (task.isComplete && !this.isZoo) setTimeout(charge, IDLE_MS / 2);
    else charge();
    while (until && !fs.existsSync(file(until))) await this.#pause(open, 50);
    if (ask) await this.#ask(open, ask, JSON.stringify({ question: 'Which?', suggest: [{ answer: 'This' }] }));
    if (mode) this.emit('taskModeSwitched', open.id, (this.#mode = task.mode = mode));
    if (subtask) return this.#delegate(open, subtask);
    if (finish ?? complete) this.#send(open, 'say', 'completion_result', finish ?? complete);
    if (complete) await this.#ask(open, 'completion_result').then(() => this.#work(open));
    return undefined;
  }

  /** Both approvals are given automatically. Returns the parent, once that is in the view again. */
  async #delegate(parent, steps) {
    this.#send(parent, 'ask', 'tool', JSON.stringify({ tool: 'newTask', mode: 'Code', content: 'A part' }));
    this.close();
    await sleep(50);
    this.#mode = 'code';
    const child = this.#create();
    if (this.isZoo) this.emit('taskDelegated', parent.id, child.id);
    await this.#begin(child, 'A part', steps);
    this.#send(child, 'ask', 'tool', JSON.stringify({ tool: 'finishTask' }));
    this.close();
    await sleep(50);
    if (this.isZoo) this.emit('taskDelegationCompleted', parent.id, child.id, steps.at(-1).finish);
    const resumed = this.#show(parent.id);
    this.emit('taskActive', parent.id);
    this.emit('taskStarted', parent.id);
    return resumed;
  }
}

exports.activate = ({ extension }) => {
  const { name } = extension.packageJSON;
  fs.mkdirSync(file(''), { recursive: true });
  const api = new StandIn(name === 'zoo-code');
  const commands = {
    'Run Command': () => void exec('sh ~/command'),
    'Start Own Chat': () => api.startOwnChat(),
    Reply: () => api.respond('Typed in the chat'),
    'Press Button': () => api.respond(),
    Cancel: () => api.cancel(),
    'Close Chat': () => api.close(),
  };
  for (const [title, run] of Object.entries(commands)) vscode.commands.registerCommand(`${name}.${title}`, run);
  return api;
};
