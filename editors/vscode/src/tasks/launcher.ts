// Chooses whether a run takes place in a terminal or in the chat of Zoo or Roo, and starts it there.

import * as vscode from 'vscode';

import { installedProducts } from '../chat/api';
import type { Product } from '../chat/api';
import type { ChatRunner } from '../chat/runner';
import type { Tasks } from '../protocol';
import type { Server } from '../server';
import { machineSetting, openMachineSetting } from '../settings';
import { messageOf, sentence, titleIn } from '../ui';
import { askConsent } from './consent';
import type { Launch, Start } from './request';
import { loadTasks } from './teams';
import { isSandboxed, namedAgent, runInTerminal } from './terminal';
import { rememberRun, unfinishedRun } from './unfinished';

/** The extension in whose chat tasks run, or `undefined` if they run in a terminal. */
export function defaultProduct({ hasProgram }: Tasks): Product | undefined {
  const wanted = machineSetting('runIn');
  const lacksProgram = !hasProgram && namedAgent() === '';
  return wanted === 'chat' || (wanted !== 'terminal' && lacksProgram) ? installedProducts()[0] : undefined;
}

export class Launcher {
  constructor(
    private readonly server: Server,
    private readonly workspaceState: vscode.Memento,
    readonly chat: ChatRunner,
  ) {}

  unfinished(folder: string): Launch | undefined {
    return unfinishedRun(this.workspaceState, folder);
  }

  /** Throws if an agent is working in the folder. */
  async requireIdle(folder: string): Promise<Tasks> {
    const tasks = await loadTasks(this.server, folder);
    if (!tasks.isRunning && !this.chat.statusIn(folder)) return tasks;
    throw new Error(`${titleIn(folder, 'a run is active')}; wait for it, or stop it in the Tasks view`);
  }

  /** Asks all that has to be asked before `launch`. Returns it, or the one that the user has chosen instead. */
  async confirm(launch: Launch): Promise<Launch | undefined> {
    const { folder, product } = launch;
    if (!product && isSandboxed()) {
      const problem = await this.server.request('roo-ls/checkSandbox', { uri: folder }).catch(messageOf);
      if (problem !== null) return this.offerWaysWithoutSandbox(launch, problem);
    }
    const place = product ?? (isSandboxed() ? 'sandboxed' : 'unsandboxed');
    return (await askConsent(this.server, this.workspaceState, folder, place)) && launch;
  }

  /** Starts what `confirm` has just returned, and returns once it has ended. */
  async start(launch: Launch, start: Start): Promise<void> {
    if (launch.product) await this.chat.start(launch.product, launch, start);
    else await rememberRun(this.server, this.workspaceState, launch, () => runInTerminal(this.server, launch, start));
  }

  private async offerWaysWithoutSandbox(launch: Launch, problem: string): Promise<Launch | undefined> {
    const product = launch.jobs ? undefined : installedProducts()[0];
    const detail = `${sentence(problem)}\n\nIn VS Code, turn off the setting roo-ls.sandbox instead.`;
    const ways = ['Open Settings', ...(product ? [`Run in ${product.name}`] : [])];
    const choice = await vscode.window.showErrorMessage('The agent was not started.', { modal: true, detail }, ...ways);
    if (choice === 'Open Settings') await openMachineSetting('sandbox');
    else if (choice) return this.confirm({ ...launch, product });
    return undefined;
  }
}
