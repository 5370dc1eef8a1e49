// Writes the folders of two npm packages: the launcher, and the program for this platform.
//
// Usage: node packaging/npm.mjs CONTENTS OUT
// CONTENTS is a folder with the program, the README and the licences.

import fs from 'node:fs';
import path from 'node:path';

import { ownCrate } from './cargo.mjs';

/** Those that the release workflow builds for. */
const PLATFORMS = ['darwin-arm64', 'darwin-x64', 'linux-arm64', 'linux-x64', 'win32-x64'];

const [contents, out] = process.argv.slice(2);
if (!contents || !out) throw new Error('usage: node packaging/npm.mjs CONTENTS OUT');
const { version, description, license, keywords } = ownCrate();

/**
 * @param {string} folder
 * @param {string[]} files
 * @param {object} fields
 */
function writePackage(folder, files, fields) {
  fs.mkdirSync(folder, { recursive: true });
  for (const file of files) fs.copyFileSync(file, path.join(folder, path.basename(file)));
  const manifest = { name: path.basename(folder), version, description, license, keywords, ...fields };
  fs.writeFileSync(path.join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}

const launcher = path.join(import.meta.dirname, 'roo-ls.mjs');
writePackage(path.join(out, 'roo-ls'), [launcher, path.join(contents, 'README.md'), path.join(contents, 'LICENSE')], {
  bin: { 'roo-ls': 'roo-ls.mjs' },
  engines: { node: '>=18' },
  optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [`roo-ls-${platform}`, version])),
});

const files = fs.readdirSync(contents).map((name) => path.join(contents, name));
writePackage(path.join(out, `roo-ls-${process.platform}-${process.arch}`), files, {
  os: [process.platform],
  cpu: [process.arch],
  // Yarn would otherwise leave the program in a zip file.
  preferUnplugged: true,
});
