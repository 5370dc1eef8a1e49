// What the server is told about previews: our own settings, and what the editor knows of Roo and Zoo.

import * as vscode from 'vscode';

/** Zoo comes first: whoever has both has moved on to it. */
const PROGRAMS = [
  { target: 'zoo', id: 'zoocodeorganization.zoo-code', section: 'zoo-code' },
  { target: 'roo', id: 'rooveterinaryinc.roo-cline', section: 'roo-cline' },
];

export function concernsPreviews(event: vscode.ConfigurationChangeEvent): boolean {
  return ['roo-ls.preview', ...PROGRAMS.map(({ section }) => section)].some((at) => event.affectsConfiguration(at));
}

export function previewOptions(context: vscode.ExtensionContext): object {
  const installed = PROGRAMS.filter(({ id }) => vscode.extensions.getExtension(id)).map(({ target, id, section }) => {
    const settings = vscode.workspace.getConfiguration(section);
    // The server reads a workspace's own value, and knows which to distrust.
    const moved = settings.inspect<string>('customStoragePath')?.globalValue ?? '';
    const storage = moved === '' ? vscode.Uri.joinPath(context.globalStorageUri, '..', id).fsPath : moved;
    return { target, storage, agentRules: settings.get('useAgentRules') !== false };
  });
  const own = vscode.workspace.getConfiguration('roo-ls').get<{ target?: string }>('preview', {});
  const target = own.target === 'auto' ? undefined : own.target;
  return { ...own, target, installed, editorLanguage: vscode.env.language };
}
