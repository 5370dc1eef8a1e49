// The server's own requests, as `docs/protocol.md` describes them. Every URI is a string, as on the wire.

import type { Location, Position, Range, WorkspaceEdit } from 'vscode-languageclient';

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
export interface LeftOut {
  name: string;
  path: string;
  uri: string;
  reason: string;
}

export interface Source {
  name: string;
  path: string;
  location: Location;
  tokens: number;
  percent: number;
}

/** As much of an inspection as the Modes view shows. */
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
}

export interface FileMode {
  /** `null` for a file that every mode reads. */
  mode: string | null;
  tokens: number;
  preview: string | null;
}

export interface Proposal {
  edit: WorkspaceEdit;
  path: string;
  location: Location;
}

export interface Task {
  taskId: string | null;
  mode: string | null;
  isExpertMissing: boolean;
  state: string;
  waitsFor?: string[];
  cost: string | null;
  spent: string | null;
  failedProof: string | null;
  hasTranscript: boolean;
  goal: string | null;
  question: string | null;
  message: string | null;
  briefing: string | null;
  location: Location;
  actions: string[];
}

export interface Tasks {
  file: string;
  isRunning: boolean;
  queue: Task[];
  waiting: Task | null;
  lost: Task[];
  recent: Task[];
  unreadable: { reason: string; location: Location }[];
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
  | { action: 'remove' | 'retry'; taskId: string }
  | { action: 'repair' };

/** A workspace folder, or any file or preview in it. */
interface At {
  uri: string;
}

/** Each method, as a function from its parameters to its result. */
export interface Requests {
  'roo-ls/folders': (params: object) => Folder[];
  'roo-ls/modes': (params: At) => { modes: Mode[]; refused: LeftOut[]; groups: { name: string; meaning: string }[] };
  'roo-ls/sources': (params: At & { mode: string }) => { sources: Source[]; skipped: LeftOut[] };
  'roo-ls/modeAt': (params: At & { position?: Position }) => FileMode | null;
  'roo-ls/newMode': (
    params: At & { name: string; roleDefinition?: string; whenToUse?: string; groups?: string[] },
  ) => Proposal;
  'roo-ls/newRule': (params: At & { title: string; mode?: string }) => Proposal;
  'roo-ls/init': (params: At & { team: boolean }) => Written;
  'roo-ls/inspect': (params: At & { mode?: string; html?: true }) => Inspection | { html: string };
  'roo-ls/tasks': (params: At) => Tasks;
  'roo-ls/experts': (params: At) => Expert[];
  'roo-ls/changeQueue': (params: At & QueueChange) => null;
  'roo-ls/runCommands': (params: At) => { commands: { name: string; command: string }[]; data: string };
  'roo-ls/transcript': (params: At & { taskId: string }) => { text: string };
  'roo-ls/stop': (params: At) => { wasRunning: boolean };
  'textDocument/rename': (params: { textDocument: At; position: Position; newName: string }) => WorkspaceEdit | null;
  'workspace/textDocumentContent': (params: At) => { text: string };
  'workspace/executeCommand': (params: { command: string; arguments: unknown[] }) => unknown;
}
