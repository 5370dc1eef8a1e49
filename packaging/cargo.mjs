// What cargo knows about the crate and its dependencies.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/**
 * @typedef {object} Crate
 * @property {string} name
 * @property {string} version
 * @property {string | null} description
 * @property {string | null} license
 * @property {string[]} authors
 * @property {string[]} keywords
 * @property {string} manifest_path
 */

export const repository = path.dirname(import.meta.dirname);

/** @param {string[]} args */
function cargo(...args) {
  return execFileSync('cargo', [...args, '--locked'], { cwd: repository, encoding: 'utf8', maxBuffer: Infinity });
}

/**
 * @param {string[]} options
 * @returns {Crate[]}
 */
function crates(...options) {
  return JSON.parse(cargo('metadata', '--format-version', '1', ...options)).packages;
}

export function ownCrate() {
  return /** @type {Crate} */ (crates('--no-deps')[0]);
}

/** The licences of Rust's library and of every crate that the program is built from, on any platform. */
export function notices() {
  const tree = cargo('tree', '--edges', 'normal,build', '--target', 'all', '--prefix', 'none', '--format', '{p}');
  const used = new Set(tree.split('\n').map((line) => line.split(' ', 2).join(' ')));
  /** @type {Map<string, string[]>} */
  const cratesByText = new Map();
  for (const crate of crates().filter(({ name, version }) => name !== 'roo-ls' && used.has(`${name} v${version}`))) {
    for (const text of licenceTexts(crate)) {
      cratesByText.set(text, [...(cratesByText.get(text) ?? []), `${crate.name} ${crate.version}`]);
    }
  }
  const introduction =
    "roo-ls is built from Rust's standard library (MIT OR Apache-2.0) and from the crates below. The Linux builds\n" +
    'also hold the GNU C Library (LGPL-2.1-or-later, https://www.gnu.org/software/libc/). To use another version of\n' +
    'that library, build roo-ls from its source.\n';
  return [introduction, ...[...cratesByText].map(([text, names]) => `== ${names.join(', ')} ==\n\n${text}\n`)].join('\n');
}

/**
 * A few crates ship no licence file, and are named with what their manifest says.
 * @param {Crate} crate
 */
function licenceTexts(crate) {
  const folder = path.dirname(crate.manifest_path);
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(entry.name));
  if (files.length > 0) return files.map(({ name }) => fs.readFileSync(path.join(folder, name), 'utf8').trim());
  if (!crate.license) throw new Error(`the crate ${crate.name} states no licence`);
  return [`Licence: ${crate.license}\nAuthors: ${crate.authors.join(', ') || `the authors of ${crate.name}`}`];
}
