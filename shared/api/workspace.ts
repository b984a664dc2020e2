import type { Flow, FlowKind } from "../flow.ts";
import type { ProjectSettings } from "../project.ts";
import type { Rename } from "../renames.ts";
import type { FlowDocument } from "./document.ts";
import type { RepositoryKind } from "./repositories.ts";

export interface ProjectFlow {
  file: string;
  /** From the project's folder, with forward slashes. */
  path: string;
  kind: FlowKind;
}

/** A project, or a plain folder of flows, which becomes one when its first setting is saved. */
export interface ProjectView {
  kind: RepositoryKind;
  /** Its folder, or its SQLite file. */
  folder: string;
  /** Its `samovar.yaml`, which need not exist. */
  file: string;
  version: Version;
  name: string;
  settings: ProjectSettings;
  /** Why its settings could not be read. */
  error?: string;
  flows: ProjectFlow[];
  /** The folder is too large to be searched to its end. */
  partial: boolean;
}

/** Changes whenever a stored file does. `null` while there is no such file. */
export type Version = string | null;

/** A flow, or why it cannot be opened. */
export type StoredFlow = { version: Version } & ({ flow: Flow } | { error: string });

export type Saved = { file: string; version: Version } | { conflict: string };

/** Unsaved edits, and the version of the file that they started from. */
export interface Draft extends FlowDocument {
  /** Those since the flow was last saved. */
  renames?: Rename[];
  version: Version;
}

/** The open tabs of a project. */
export interface Session {
  files: string[];
  active?: string;
}

export interface Opening extends Session {
  project: ProjectView;
  drafts: Draft[];
}

export interface Preferences {
  theme?: "light" | "dark";
  minimap?: boolean;
}

export interface Welcome {
  recent: string[];
  examples: { file: string; name: string; description?: string }[];
}

export interface FolderListing {
  folder: string;
  parent?: string;
  /** The parts of the path that was asked for which lie beyond `folder`. */
  missing: string[];
  separator: string;
  entries: { name: string; path: string; isFolder: boolean }[];
}

export interface PickOptions {
  title?: string;
  /** `open` unless given. `save` also takes the name of a file that does not exist. */
  mode?: "open" | "save" | "folder";
  /** With `save`: nothing is replaced now, so a file that exists is taken without asking. */
  onlyNames?: boolean;
  /** Without their dots. */
  extensions?: string[];
  /** The file or folder to start at. A relative path starts at the project. */
  start?: string;
}

/** Projects, files and trust. */
export interface WorkspaceApi {
  /** Trusts the project that a file is in, or failing that its folder. */
  trust(file: string, openedFolder?: string): Promise<void>;
  isTrusted(file: string): Promise<boolean>;

  /** Opens a project, a folder or a flow, with the tabs and unsaved edits that were left in it. */
  openPath(path: string): Promise<Opening>;
  readProject(folder: string): Promise<ProjectView>;
  /** Makes a folder a project, or makes a SQLite repository. One that was empty is trusted. */
  createProject(folder: string): Promise<void>;
  saveProject(folder: string, settings: ProjectSettings, expected: Version): Promise<ProjectView>;
  /** The folder for flows that are begun with no project open. */
  personalProject(): Promise<string>;

  /** What a new flow starts as. */
  blankFlow(kind: FlowKind, name: string): Promise<Flow>;
  /** A new flow will stand at this file until it is saved. It gets none of the runs, breakpoints or tests of an earlier one. */
  beginFlow(file: string): Promise<void>;
  readFlow(file: string): Promise<StoredFlow>;
  /**
   * Writes nothing unless the file is at the `expected` version. A Kettle file gets a Samovar file beside it. `from` is
   * the file that the flow has had so far, if that is another.
   */
  saveFlow(document: FlowDocument, expected: Version, from?: string): Promise<Saved>;
  /** The file that a flow of this name would have in a folder. The name may start with subfolders. */
  flowFile(folder: string, name: string, kind: FlowKind): Promise<string>;
  /** Moves a flow to the bin in the user's data folder, and says where it is now. */
  removeFlow(file: string): Promise<string>;
  /** A flow as its file would hold it, and back, for the clipboard. */
  flowToText(flow: Flow): Promise<string>;
  flowFromText(text: string): Promise<Flow>;
  versions(files: string[]): Promise<Version[]>;
  /** Where the flow is now that was read from this file, if another process has moved it. */
  movedFlow(file: string): Promise<string | undefined>;

  keepDraft(draft: Draft): Promise<void>;
  /** Unless another window has kept other edits of that file since. */
  dropDraft(file: string, flow: Flow): Promise<void>;
  keepSession(folder: string, session: Session): Promise<void>;
  preferences(change?: Preferences): Promise<Preferences>;
  welcome(): Promise<Welcome>;

  /** Lists `path`, or the nearest folder above it that exists. */
  listFolder(base: string | undefined, path: string): Promise<FolderListing>;
  /** A path as a flow should hold it: relative when it is inside the flow's project. */
  pathForFlow(flowFile: string, path: string): Promise<string>;
}

export interface WorkspaceEvents {
  trustChanged(folder: string): void;
}
