#!/usr/bin/env node
// Starts the program from the package for this platform, which npm installs as an optional dependency.

import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { constants } from 'node:os';

const platformPackage = `roo-ls-${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function findProgram() {
  const name = process.platform === 'win32' ? 'roo-ls.exe' : 'roo-ls';
  try {
    return createRequire(import.meta.url).resolve(`${platformPackage}/${name}`);
  } catch {
    return fail(
      `the package ${platformPackage} is missing. Install roo-ls again without --omit=optional. ` +
        'If there is no package for this platform, build roo-ls with cargo.',
    );
  }
}

const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: 'inherit' });
// A run has to end its agents and log its outcome, so the launcher passes signals on and waits.
for (const signal of /** @type {const} */ (['SIGHUP', 'SIGINT', 'SIGTERM'])) {
  // On Windows the console tells the program itself, and `kill` would end it at once.
  process.on(signal, () => process.platform === 'win32' || child.kill(signal));
}
child.on('error', (error) => fail(`cannot start ${program}: ${error.message}`));
child.on('exit', (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
