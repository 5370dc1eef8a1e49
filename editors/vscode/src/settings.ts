// Reads our settings, and builds the server's preview options from them and from those of an installed Roo or Zoo.

import * as vscode from 'vscode';

import { PRODUCTS, installedProducts } from './chat/api';

interface MachineSettings {
  agent: string;
  runIn: 'auto' | 'terminal' | 'chat';
  sandbox: boolean;
}

/** Returns the user's own value of a setting that no workspace may change, or `undefined` for the default. */
export function machineSetting<Key extends keyof MachineSettings>(key: Key): MachineSettings[Key] | undefined {
  return vscode.workspace.getConfiguration('roo-ls').inspect<MachineSettings[Key]>(key)?.globalValue;
}

/** In a remote window, only the remote settings list it. */
export async function openMachineSetting(key: keyof MachineSettings): Promise<void> {
  const command = vscode.env.remoteName ? 'workbench.action.openRemoteSettings' : 'workbench.action.openSettings';
  await vscode.commands.executeCommand(command, { query: `roo-ls.${key}` });
}

export function affectsPreviews(event: vscode.ConfigurationChangeEvent): boolean {
  return ['roo-ls.preview', ...PRODUCTS.map(({ section }) => section)].some((at) => event.affectsConfiguration(at));
}

export function previewOptions(context: vscode.ExtensionContext): object {
  const installed = installedProducts().map(({ target, id, section }) => {
    const settings = vscode.workspace.getConfiguration(section);
    // Only the user's value is sent. The server reads the workspace's value itself, and decides whether to trust it.
    const moved = settings.inspect<string>('customStoragePath')?.globalValue ?? '';
    const storage = moved === '' ? vscode.Uri.joinPath(context.globalStorageUri, '..', id).fsPath : moved;
    return { target, storage, agentRules: settings.get('useAgentRules') !== false };
  });
  const own = vscode.workspace.getConfiguration('roo-ls').get<{ target?: string }>('preview', {});
  const target = own.target === 'auto' ? undefined : own.target;
  return { ...own, target, installed, editorLanguage: vscode.env.language };
}
