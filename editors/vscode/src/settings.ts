// Builds the server's preview options from our settings and from those of an installed Roo or Zoo.

import * as vscode from 'vscode';

/** Zoo comes first, because a user who has both has most likely switched to it. */
const PROGRAMS = [
  { target: 'zoo', id: 'zoocodeorganization.zoo-code', section: 'zoo-code' },
  { target: 'roo', id: 'rooveterinaryinc.roo-cline', section: 'roo-cline' },
];

export function affectsPreviews(event: vscode.ConfigurationChangeEvent): boolean {
  return ['roo-ls.preview', ...PROGRAMS.map(({ section }) => section)].some((at) => event.affectsConfiguration(at));
}

export function previewOptions(context: vscode.ExtensionContext): object {
  const installed = PROGRAMS.filter(({ id }) => vscode.extensions.getExtension(id)).map(({ target, id, section }) => {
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
