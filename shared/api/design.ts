import type { FolderListing } from "./workspace.ts";
import type { Analysis, FunctionHelp, StepType, VariableValue } from "../analysis.ts";
import type { Connection, ConnectionType } from "../connection.ts";
import type { ConversionRules } from "../conversion-rules.ts";
import type { Field, JsonValue } from "../fields.ts";
import type { Flow, Settings } from "../flow.ts";

import type { RunInputs } from "../run.ts";
import type { SettingSchema } from "../settings.ts";
import type { SourceState, StateChange } from "../state.ts";
import type { FlowDocument } from "./document.ts";
import type { GridRow, PreviewApi } from "./preview.ts";
import type { ExtractionApi } from "./extraction.ts";
import type { RenamingApi } from "./renaming.ts";
import type { TransformApi } from "./transform.ts";

/** A flow in the window, with the values that its next run would be given. */
export interface Draft extends FlowDocument {
  inputs?: RunInputs;
}

/** The value of a password is left out. */
export type ShownVariable = Omit<VariableValue, "value"> & { value?: string };

export interface DraftAnalysis extends Analysis {
  variables: Record<string, ShownVariable>;
  /** The variables that feed passwords, defined or not. */
  passwords: string[];
  /** How expressions spell the fields whose names cannot stand bare. */
  quotedFields: Record<string, string>;
  /** The flow's connections and its project's. */
  connections: Record<string, Connection>;
}

export interface Reference {
  expressionFunctions: FunctionHelp[];
  scriptFunctions: FunctionHelp[];
  loggingSchema: SettingSchema;
  checkpointSchema: SettingSchema;
  conversionPresets: Record<string, ConversionRules>;
}

export interface SqlStatement {
  connection: string;
  text: string;
}

export interface ActionOutcome {
  settings?: Settings;
  sql?: SqlStatement;
  /** To open with no file. */
  flow?: Flow;
  message?: string;
}

/** A step of a template, with the settings that Metadata injection can set. */
export interface TemplateStep {
  step: string;
  type: string;
  settings: { setting: string; label: string }[];
}

export interface ColumnSummary extends Pick<Field, "name" | "type"> {
  declared: string;
  required: boolean;
}

/** A way from a table to a column of a related one, as in `customer.contacts[0].phone`. */
export interface RecordPath {
  path: string;
  detail: string;
}

/** The first rows of a table. A value that its field cannot hold is marked, and spelt as the database gave it. */
export interface BrowsedTable {
  fields: Field[];
  rows: (GridRow & { faults?: string[] })[];
  /** The length to which values were cut, if any was. */
  cutTo?: number;
}

/** What a regular expression finds in one text: nothing, or where it matches and what its groups hold. */
export type RegexMatch = { range: [from: number, to: number]; groups: (string | null)[] } | null;

/** Work on a connection. Each call needs trust. */
export interface DatabaseApi {
  listTables(draft: Draft, connection: string): Promise<{ reference: string; view: boolean }[]>;
  /** None if there is no such table. */
  listColumns(draft: Draft, connection: string, table: string): Promise<ColumnSummary[]>;
  listRecordPaths(draft: Draft, connection: string, table: string): Promise<RecordPath[]>;
  previewTable(draft: Draft, connection: string, table: string, rows: number): Promise<BrowsedTable>;
  /** A SELECT of all the table's columns. */
  tableQuery(draft: Draft, connection: string, table: string): Promise<string>;
  runSql(draft: Draft, statement: SqlStatement): Promise<ScriptOutcome>;
  listState(draft: Draft): Promise<SourceState[]>;
  changeState(draft: Draft, change: StateChange): Promise<SourceState[]>;
}

/** What the designer knows of flows while they are edited. */
export interface DesignApi extends PreviewApi, DatabaseApi, RenamingApi, TransformApi, ExtractionApi {
  /** With the user's plugins and, if it is trusted, those of the file's project. */
  stepTypes(file?: string): Promise<StepType[]>;
  connectionTypes(file?: string): Promise<ConnectionType[]>;
  reference(): Promise<Reference>;
  /** Runs nothing. Sources describe their fields only in a trusted project. */
  analyse(draft: Draft): Promise<DraftAnalysis>;
  /** Drops what files and servers have said, and the rows of previews. */
  forgetAnswers(): Promise<void>;
  runStepAction(draft: Draft, step: string, action: string): Promise<ActionOutcome>;
  /** Where a path setting leads. In a trusted project, also what is there. */
  describePath(draft: Draft, text: string): Promise<{ path: string; found?: number | "folder" | "nothing" }>;
  /** As `listFolder`, on the servers that connections lead to. `SERVERS` lists those. Needs trust. */
  listServerFolder(draft: Draft, base: string, path: string): Promise<FolderListing>;
  listParameters(draft: Draft, flowFile: string): Promise<Flow["parameters"]>;
  listTemplateSteps(draft: Draft, flowFile: string, byKeys: boolean): Promise<TemplateStep[]>;
  /** Of the first workbook that the path matches. Needs trust. */
  listSheets(draft: Draft, file: string): Promise<{ name: string; hidden: boolean }[]>;
  /** A value as each mask would spell it; null for a mask that is not valid. */
  sampleMasks(field: Field, masks: string[], value: JsonValue): Promise<(string | null)[]>;
  tryRegex(pattern: string, texts: string[]): Promise<RegexMatch[]>;
}

export interface DesignEvents {
  /** A slow source has described its fields, or something else has changed that an analysis depends on. */
  analysisOutdated(): void;
}

export type StatementFate = "done" | "rolled-back" | "failed" | "not-run";

export interface ScriptOutcome {
  statements: { text: string; fate: StatementFate }[];
  /** Why the script did not do all that it says. */
  failure?: string;
}
