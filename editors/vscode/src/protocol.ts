// The types of the server's own requests, which `docs/protocol.md` describes. URIs are strings, as in the JSON.

import type { Location, Position, Range, RenameParams, WorkspaceEdit } from 'vscode-languageclient';

export const PREVIEW_SCHEME = 'roo-preview';

export interface Folder {
  uri: string;
  name: string;
  isConfigured: boolean;
  hasTeam: boolean;
  hasExperts: boolean;
}

export interface Mode {
  slug: string;
  name: string;
  whenToUse: string | null;
  groups: string[];
  fileRegex: string | null;
  origin: 'project' | 'global' | 'built-in';
  path: string | null;
  location: Location | null;
  tokens: number;
  preview: string;
}

/** A file that Roo skips or refuses. */
export interface SkippedFile {
  name: string;
  path: string;
  uri: string;
  reason: string;
}

export interface ModeList {
  modes: Mode[];
  refused: SkippedFile[];
  groups: { name: string; meaning: string }[];
}

export interface Source {
  name: string;
  path: string;
  location: Location;
  tokens: number;
  percent: number;
}

/** The part of an inspection that the Modes view shows. */
export interface Inspection {
  skills: { name: string; path: string; description: string }[];
  commands: { name: string; path: string; description: string | null }[];
  mcpServers: { name: string; path: string; launch: string }[];
  skipped: { path: string; reason: string }[];
}

export interface Written {
  written: string[];
  open: string | null;
  remarks: string[];
}

export interface Rename {
  folder: string;
  from: string;
  to: string;
  isUndo: boolean;
  previews: { uri: string; target: string }[];
  /** The mentions of the old slug that were left unchanged. */
  leftovers: Location[];
}

export interface RemainingWork {
  edit: WorkspaceEdit | null;
  unsaved: string[];
}

export interface FileMode {
  /** The slug, or `null` for a file that every mode gets. */
  mode: string | null;
  tokens: number;
  preview: string | null;
}

export interface Proposal {
  edit: WorkspaceEdit;
  /** Only a new mode has a slug. */
  slug?: string;
  path: string;
  location: Location;
}

/** Something about a task that needs a person, as in `roo-ls status`. */
export interface Attention {
  reason: string;
  message: string;
  branch?: string;
  files?: string[];
}

export interface Task {
  taskId: string | null;
  mode: string | null;
  isExpertMissing: boolean;
  isInEditor: boolean;
  isUndone: boolean;
  state: string;
  dependsOn: string[] | null;
  waitsFor?: string[];
  cost: string | null;
  spent: string | null;
  failedProof: string | null;
  hasTranscript: boolean;
  goal: string | null;
  question: string | null;
  suggestions: string[];
  details: string | null;
  message: string | null;
  attention: Attention[];
  briefing: string | null;
  location: Location;
  actions: string[];
}

export interface Tasks {
  file: string;
  isRunning: boolean;
  hasProgram: boolean;
  lastRun: string | null;
  queue: Task[];
  open: Task[];
  recent: Task[];
  unreadable: { reason: string; location: Location }[];
}

export interface RunSettings {
  file: string;
  commands: { name: string; command: string }[];
  settings: string[];
  maxCost: number;
  data: string;
}

export interface Expert {
  slug: string;
  whenToUse?: string | null;
}

export interface Link {
  uri: string;
  range?: Range;
}

export type QueueChange =
  | { action: 'move'; taskId: string; position: number }
  | { action: 'assign'; taskId: string; mode: string }
  | { action: 'dependOn'; taskId: string; dependsOn: string[] }
  | { action: 'answer'; taskId: string; text: string }
  | { action: 'remove' | 'retry'; taskId: string }
  | { action: 'repair' };

/** A workspace folder, or any file or preview in it. */
interface InFolder {
  uri: string;
}

/** Describes each request as a function from its parameters to its result. */
export interface Requests {
  'roo-ls/folders': (params: object) => Folder[];
  'roo-ls/modes': (params: InFolder) => ModeList;
  'roo-ls/sources': (params: InFolder & { mode: string }) => { sources: Source[]; skipped: SkippedFile[] };
  'roo-ls/modeAt': (params: InFolder & { position?: Position }) => FileMode | null;
  'roo-ls/newMode': (
    params: InFolder & { name: string; roleDefinition?: string; whenToUse?: string; groups?: string[] },
  ) => Proposal;
  'roo-ls/newRule': (params: InFolder & { title: string; mode?: string }) => Proposal;
  'roo-ls/init': (params: InFolder & { team: boolean }) => Written;
  'roo-ls/inspect': (params: InFolder & { mode?: string; html?: true }) => Inspection | { html: string };
  'roo-ls/finishRename': (params: InFolder & { from: string; to: string }) => RemainingWork | null;
  'roo-ls/tasks': (params: InFolder & { isTrusted: boolean }) => Tasks;
  'roo-ls/experts': (params: InFolder) => Expert[];
  'roo-ls/changeQueue': (params: InFolder & QueueChange) => null;
  'roo-ls/reload': (params: InFolder) => null;
  'roo-ls/runCommands': (params: InFolder) => RunSettings;
  'roo-ls/checkSandbox': (params: InFolder) => null;
  'roo-ls/transcript': (params: InFolder & { taskId: string }) => { text: string };
  'roo-ls/stop': (params: InFolder & { taskId?: string }) => { wasRunning: boolean };
  'textDocument/rename': (params: RenameParams) => WorkspaceEdit | null;
  'workspace/textDocumentContent': (params: InFolder) => { text: string };
  'workspace/executeCommand': (params: { command: string; arguments: unknown[] }) => unknown;
}
