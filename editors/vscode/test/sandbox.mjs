// A home folder and workspaces on disk, and a code-server with the packaged extension that serves them.

import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { createVSIX } from '@vscode/vsce';

import { packagePath, repository } from '../scripts/platform.mjs';
import { eventually } from './eventually.mjs';

const USER_SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.fontSize': 12,
  'editor.minimap.enabled': false,
  'editor.quickSuggestions': { other: false, comments: false, strings: false },
  'editor.stickyScroll.enabled': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  // The stand-in for roo keeps its notes in the home folder, and the tests look for its process by id.
  'roo-ls.sandbox': false,
  'security.workspace.trust.banner': 'never',
  'security.workspace.trust.startupPrompt': 'never',
  'window.commandCenter': false,
  'window.title': '${rootNameShort}',
  'workbench.colorTheme': 'Light Modern',
  'workbench.editor.enablePreview': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tree.enableStickyScroll': false,
  // An editor that opens late would otherwise close the palette.
  'workbench.quickOpen.closeOnFocusLost': false,
  // A tooltip would cover the next thing to click.
  'workbench.hover.delay': 3_600_000,
  'editor.hover.delay': 10_000,
  // Breadcrumbs would put the temporary folder into the screenshots.
  'breadcrumbs.enabled': false,
  // The terminal's text is in the page only without a canvas.
  'terminal.integrated.gpuAcceleration': 'off',
};

const MACHINE_SETTINGS = ['roo-ls.agent', 'roo-ls.runIn', 'roo-ls.sandbox'];

const PRODUCTS = {
  Zoo: { name: 'zoo-code', publisher: 'ZooCodeOrganization' },
  Roo: { name: 'roo-cline', publisher: 'RooVeterinaryInc' },
};
const STAND_IN_COMMANDS = ['Run Command', 'Start Own Chat', 'Reply', 'Press Button', 'Cancel', 'Close Chat'];

/** The program that `variable` names, or else the first of `names` on the PATH. */
export function findProgram(variable, names, advice) {
  const folders = process.env.PATH.split(path.delimiter);
  const named = process.env[variable];
  const candidates = named ? [named] : names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = candidates.find((file) => fs.existsSync(file));
  if (!found)
    throw new Error(`${named ?? names[0]} was not found. ${advice}, and put it on the PATH or in ${variable}.`);
  return found;
}

function codeServerCommand() {
  const advice = 'Install it with `micromamba create -p DIR -c conda-forge code-server`';
  const program = fs.realpathSync(findProgram('CODE_SERVER', ['code-server'], advice));
  // The wrapper of conda-forge takes whatever `node` is on the PATH, which may be too old.
  const direct = ['node', '../share/code-server/out/node/entry.js'].map((file) => path.join(program, '..', file));
  return direct.every((file) => fs.existsSync(file)) ? direct : [program];
}

export class Sandbox {
  root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'roo-ls-vscode-')));
  password = randomUUID();
  #process;
  #settings = { ...USER_SETTINGS };

  path(name) {
    return path.join(this.root, name);
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  has(name) {
    return fs.existsSync(this.path(name));
  }

  /** Writes a file atomically, so that no watcher sees half of it. */
  write(name, text, mode) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path('next'), typeof text === 'string' ? text : JSON.stringify(text), { mode });
    fs.renameSync(this.path('next'), this.path(name));
  }

  delete(name) {
    fs.rmSync(this.path(name), { recursive: true });
  }

  /** Changes the user's own settings, which code-server reads when a page loads. */
  configure(settings) {
    const entries = Object.entries(Object.assign(this.#settings, settings));
    // With a remote extension host, a setting of machine scope is read from that machine's own file.
    const fileOf = (key) => (MACHINE_SETTINGS.includes(key) ? 'Machine' : 'User');
    for (const file of ['User', 'Machine']) {
      this.write(`data/${file}/settings.json`, Object.fromEntries(entries.filter(([key]) => fileOf(key) === file)));
    }
  }

  /** Makes `folder` a copy of the sample team. */
  addTeam(folder) {
    fs.cpSync(path.join(repository, 'test-workspaces/team'), this.path(folder), { recursive: true });
  }

  /** How many agents have been started. */
  get calls() {
    return fs.readdirSync(this.path('home')).filter((name) => name.startsWith('call-')).length;
  }

  /** Makes the stand-in for roo run this shell script from its next start on. */
  script(text) {
    this.write(`home/turn-${this.calls + 1}`, `${text}\n`);
  }

  /** Installs the stand-in for the extension of Zoo Code or Roo Code, under its name and with its settings. */
  async installStandIn(product = 'Zoo') {
    const { name, publisher } = PRODUCTS[product];
    const properties = { [`${name}.useAgentRules`]: { type: 'boolean', default: true } };
    const commands = STAND_IN_COMMANDS.map((title) => ({ command: `${name}.${title}`, title: `${product}: ${title}` }));
    const manifest = { name, publisher, version: '0.0.1', main: 'main.js', files: ['main.js'], activationEvents: [] };
    const host = { engines: { vscode: '^1.91.0' }, extensionKind: ['workspace'] };
    const contributes = { configuration: { properties }, commands };
    this.write(`${name}/package.json`, { ...manifest, ...host, contributes });
    fs.copyFileSync(path.join(import.meta.dirname, 'stand-in-zoo.cjs'), this.path(`${name}/main.js`));
    const lenient = { dependencies: false, allowMissingRepository: true, skipLicense: true };
    await createVSIX({ cwd: this.path(name), packagePath: this.path(`${name}.vsix`), ...lenient });
    if (!fs.readdirSync(this.path('extensions')).some((found) => found.includes(name))) {
      this.#install(this.path(`${name}.vsix`));
    }
  }

  /** Makes `folder` a git repository with one commit. */
  commit(folder) {
    this.write('home/.gitconfig', '[user]\nname = Tester\nemail = tester@example.com\n');
    for (const words of ['init -q', 'add .', 'commit -qm Start']) this.run(folder, 'git', ...words.split(' '));
  }

  queue(folder = 'shop') {
    const lines = this.read(`${folder}/.rooroo/queue.jsonl`).split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  /** The server that was installed with the extension. */
  get bundled() {
    const installed = fs.readdirSync(this.path('extensions')).find((name) => name.startsWith('roo-ls.'));
    return this.path(`extensions/${installed}/dist/roo-ls`);
  }

  /** Runs the bundled program in the folder `shop`, and returns its output. */
  cli(...parameters) {
    return this.run('shop', this.bundled, ...parameters);
  }

  run(folder, program, ...parameters) {
    const options = { cwd: this.path(folder), env: this.#environment(), encoding: 'utf8', stdio: 'pipe' };
    return execFileSync(program, parameters, options);
  }

  /** How many windows have activated an extension so far. */
  activations(id = 'roo-ls.roo-ls') {
    const logs = fs.readdirSync(this.path('data/logs'), { recursive: true });
    const ofHosts = logs.filter((name) => name.endsWith('remoteexthost.log'));
    return ofHosts.filter((name) => this.read(`data/logs/${name}`).includes(`_doActivateExtension ${id}`)).length;
  }

  /** Returns code-server's cached copies of the workspace files that it has opened. */
  cachedWorkspaces() {
    const cache = 'data/User/caches/CachedConfigurations/workspaces';
    return fs.readdirSync(this.path(cache)).map((id) => this.read(`${cache}/${id}/workspace.json`));
  }

  /** Installs the extension and starts code-server. Returns its address. */
  async start() {
    if (!fs.existsSync(packagePath()))
      throw new Error(`${packagePath()} is missing. Build it with \`npm run package\`.`);
    this.#fill();
    this.#install(packagePath());

    const [program, ...common] = this.#codeServer();
    const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    const log = fs.openSync(this.path('code-server.log'), 'w');
    const options = { env: this.#environment(), stdio: ['ignore', log, log], detached: true };
    this.#process = spawn(program, [...common, ...quiet, '--bind-addr', '127.0.0.1:0'], options);
    process.once('exit', () => this.#kill());
    return eventually(() => {
      const address = /http:\/\/127\.0\.0\.1:\d+/.exec(this.read('code-server.log'));
      if (!address) throw new Error(`code-server does not listen:\n${this.read('code-server.log')}`);
      return address[0];
    });
  }

  async remove() {
    if (this.#kill()) await once(this.#process, 'exit');
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }

  #codeServer() {
    const places = { config: 'code-server.yaml', 'user-data-dir': 'data', 'extensions-dir': 'extensions' };
    const flags = Object.entries(places).flatMap(([flag, name]) => [`--${flag}`, this.path(name)]);
    return [...codeServerCommand(), ...flags];
  }

  #install(file) {
    this.run('', ...this.#codeServer(), '--install-extension', file);
  }

  /** Kills code-server with its extension hosts and their servers. Returns whether it was still running. */
  #kill() {
    if (this.#process?.exitCode !== null || this.#process.signalCode !== null) return false;
    return process.kill(-this.#process.pid, 'SIGKILL');
  }

  /** Keeps out the user's own rules, keys and `roo`, and the extension gallery. */
  #environment() {
    const folders = process.env.PATH.split(path.delimiter).filter((folder) => !fs.existsSync(path.join(folder, 'roo')));
    const codeServer = { PASSWORD: this.password, EXTENSIONS_GALLERY: '{}' };
    return { PATH: [this.path('home/bin'), ...folders].join(path.delimiter), HOME: this.path('home'), ...codeServer };
  }

  /** Puts the stand-in for roo on the PATH. */
  addProgram() {
    this.write('home/bin/roo', fs.readFileSync(path.join(repository, 'server/tests/runner/stand-in-roo'), 'utf8'), 0o755);
  }

  #fill() {
    this.addTeam('shop');
    this.write('shop/.roorules-rooroo-developer', 'Prefer small commits.\n');
    this.write('blank/README.md', '# Blank\n');
    this.write('both.code-workspace', { folders: [{ path: 'blank' }] });
    this.addProgram();
    // VS Code takes its environment from a login shell, and the system's profile resets the PATH.
    this.write('home/.profile', `export PATH='${this.#environment().PATH}'\n`);
    this.configure({});
  }
}
