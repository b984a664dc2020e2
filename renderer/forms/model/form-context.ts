import type { ReactNode } from "react";
import { createContext, use } from "react";
import type { Problem, StepAnalysis } from "../../../shared/analysis.ts";
import type { NameChange } from "../../../shared/api/renaming.ts";
import type { Preview } from "../../../shared/api/preview.ts";
import type { Settings } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { NamePairs } from "../../../shared/renames.ts";
import { schemaAt, valueAt } from "../../../shared/setting-paths.ts";
import type { Control, SettingPath, SettingSchema } from "../../../shared/settings.ts";

/** What a form knows beside its values. Every control works, more plainly, without any of it. */
export interface Surroundings {
  problems?: Problem[];
  step?: StepAnalysis & { name: string };
  preview?: Pick<Preview, "input" | "tables">;
  /** Numbers and flags must be written out: no variable is replaced in them. */
  literal?: boolean;
  /** Buttons for a setting's heading. */
  actionsAt?(path: SettingPath): ReactNode;
  /** Takes the place of the usual change when fields that the step makes get other names. */
  rename?(changes: NameChange[], andThen?: (settings: Settings) => Settings): Promise<void>;
  /** Takes the place of the usual change when keys of a map get other names. */
  renameKeys?(names: NamePairs): Promise<void>;
}

export interface Form extends Surroundings {
  schema: SettingSchema;
  root: Settings;
  /** Edits that are `typed` into one setting in a row make one undo step. */
  set(path: SettingPath, value: unknown, typed?: boolean): void;
}

export const FormContext = createContext<Form>({ schema: {}, root: {}, set: () => {} });

export const useForm = () => use(FormContext);

export interface ControlProps {
  schema: SettingSchema;
  path: SettingPath;
  /** The accessible name. */
  label: string;
  /** Its default, if it is not set. */
  value: unknown;
  required?: boolean;
  /** It is a cell of a grid. */
  compact?: boolean;
}

export const incomingFields = ({ step }: Form, { port = MAIN }: SettingSchema) => step?.inputFields[port] ?? [];

export const problemsAt = ({ problems = [] }: Form, path: SettingPath) =>
  problems.filter(({ setting }) => setting?.length === path.length && path.every((key, at) => setting[at] === key));

export const asText = (value: unknown) =>
  typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);

const SAMPLE_VALUES = 5;

/** The first values that the preview has of a field that arrives, or that leaves. */
export function sampleOf({ preview }: Form, name: unknown, side: "input" | "output" = "output") {
  const table = side === "input" ? preview?.input : preview?.tables.find(({ rowCount }) => rowCount > 0);
  const column = table?.fields.findIndex((field) => field.name === name) ?? -1;
  if (!table || column < 0) return undefined;
  return {
    field: table.fields[column],
    values: table.firstRows.slice(0, SAMPLE_VALUES).map(({ values }) => values[column]),
  };
}

/** The text of the first setting with this control that stands beside the one at `path`. */
export function textBeside({ schema, root }: Form, path: SettingPath, control: Control): string {
  const parent = path.slice(0, -1);
  const [key, found] =
    Object.entries(schemaAt(schema, parent)?.properties ?? {}).find(([, part]) => part.control === control) ?? [];
  return key === undefined ? "" : asText(valueAt(root, [...parent, key]) ?? found?.default);
}
