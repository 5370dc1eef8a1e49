// The paths of the repository and the package, and VS Code's name for this platform.

import path from 'node:path';

export const extensionFolder = path.dirname(import.meta.dirname);
export const repository = path.resolve(extensionFolder, '../..');

/** The `--target` of vsce for this machine. */
export function hostTarget() {
  const report = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  const system = process.platform === 'linux' && !report.header.glibcVersionRuntime ? 'alpine' : process.platform;
  return `${system}-${process.arch === 'arm' ? 'armhf' : process.arch}`;
}

export function packagePath(target = hostTarget()) {
  return path.join(extensionFolder, `roo-ls-${target}.vsix`);
}
