// Builds the .vsix: the extension as one file, and the server for one platform.
//
// Usage: npm run package [-- --target linux-arm64]
// ROO_LS_BINARY names a server that is built already. Without it, cargo builds one for this machine, with the `dist` profile.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

import { notices as crateNotices } from '../../../packaging/cargo.mjs';
import { extensionFolder, hostTarget, packagePath, repository } from './platform.mjs';

const dist = path.join(extensionFolder, 'dist');

/** @param {string} target */
function findServer(target) {
  const named = process.env.ROO_LS_BINARY;
  if (named) {
    // npm starts scripts in the package's folder, and the path was typed in another.
    const file = path.resolve(process.env.INIT_CWD ?? '.', named);
    if (!fs.existsSync(file)) throw new Error(`ROO_LS_BINARY names ${file}, which does not exist`);
    return file;
  }
  if (target !== hostTarget()) throw new Error(`build the server for ${target}, and name it in ROO_LS_BINARY`);
  return buildServer();
}

/** @returns {string} The program, wherever cargo is set to put it. */
function buildServer() {
  const options = ['--profile', 'dist', '--locked', '--bin', 'roo-ls', '--message-format', 'json-render-diagnostics'];
  const cargo = spawnSync('cargo', ['build', ...options], {
    cwd: repository,
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (cargo.error) throw new Error('cannot start cargo; install Rust, or name a built server in ROO_LS_BINARY');
  if (cargo.status !== 0) throw new Error('cargo could not build the server');
  const messages = cargo.stdout.trim().split('\n');
  return messages.map((line) => JSON.parse(line)).findLast((message) => message.executable).executable;
}

/**
 * The licences of the packages that end up in the bundle, which ask to travel with it.
 * @param {string[]} inputs
 */
function notices(inputs) {
  const packages = new Set(inputs.flatMap((input) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const texts = [...packages].sort().flatMap((folder) => {
    const at = path.join(extensionFolder, folder);
    const licences = fs.readdirSync(at).filter((name) => /^licen[cs]e/i.test(name));
    return licences.map((name) => `== ${path.basename(at)} ==\n\n${fs.readFileSync(path.join(at, name), 'utf8')}`);
  });
  return texts.join('\n\n');
}

async function main() {
  const { target = hostTarget() } = parseArgs({ options: { target: { type: 'string' } } }).values;
  const server = findServer(target);
  fs.rmSync(dist, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: extensionFolder,
    entryPoints: ['src/extension.ts'],
    outdir: dist,
    bundle: true,
    minify: true,
    metafile: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
  });
  const licences = [notices(Object.keys(metafile.inputs)), crateNotices()];
  fs.writeFileSync(path.join(dist, 'third-party-notices.txt'), licences.join('\n\n'));
  const bundled = path.join(dist, target.startsWith('win32') ? 'roo-ls.exe' : 'roo-ls');
  fs.copyFileSync(server, bundled);
  fs.chmodSync(bundled, 0o755);
  await createVSIX({
    cwd: extensionFolder,
    packagePath: packagePath(target),
    target,
    dependencies: false,
    allowMissingRepository: true,
  });
}

try {
  await main();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
