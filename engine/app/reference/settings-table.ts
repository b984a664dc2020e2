import type { Block } from "../../../shared/api/manual.ts";
import type { Control, SettingSchema } from "../../../shared/settings.ts";

export const code = (text: string) => (text === "" ? "" : `\`${text.replaceAll("`", "'").replaceAll("\n", " ")}\``);

/** A value as it would be typed into a file. */
export function literal(value: unknown): string {
  const isPlain = typeof value === "string" && value !== "" && value === value.trim() && !/[\t\n\r]/.test(value);
  return code(isPlain ? value : JSON.stringify(value));
}

const controlWords: Partial<Record<Control, string>> = {
  "new-field": "new field",
  "long-text": "text",
  "output-file": "file",
  regex: "regular expression",
  sql: "SQL",
  parameter: "text",
  sheet: "text",
  "output-field": "column",
  "record-path": "text",
  password: "variable",
};

const typeWords: Record<string, string> = { string: "text", integer: "whole number", boolean: "`true` or `false`" };

function valuesOf({ type, control, items, properties, enum: choices, anyOf }: SettingSchema): string {
  if (choices) return choices.map(literal).join(", ");
  if (anyOf) return anyOf.map(valuesOf).join(" or ");
  if (type === "array") return items?.type === "object" ? "list" : `list of ${valuesOf(items ?? {})}`;
  if (type === "object") return properties ? "group" : "map";
  return control ? (controlWords[control] ?? control) : (typeWords[type ?? ""] ?? type ?? "any value");
}

/** What a setting takes, where nothing more particular is said of it. */
const controlHelp: Partial<Record<Control, string>> = {
  field: "The name of a field that arrives.",
  "new-field": "The name that the field has from here on.",
  expression: "Worked out by the functions and operators of expressions.",
  regex: "In Java's syntax.",
  mask: "How the value is spelt, as in `#,##0.00` or `dd.MM.yyyy`.",
  file: "A relative path starts at the project.",
  "output-file": "A relative path starts at the project.",
  folder: "A relative path starts at the project.",
  flow: "The path of the flow's file.",
  step: "The name of a step in this flow.",
  connection: "One of the project's, or of the flow's own.",
  table: "Its name, or `schema.table`.",
  column: "Its name in the table.",
  password: "Given as a variable, as in `${PASSWORD}`, and never saved.",
};

export function explanationOf({ description, control, enum: choices, labels, placeholder }: SettingSchema): string {
  const named = choices && labels && choices.map((key) => `${literal(key)}: ${labels[key] ?? key}`).join("; ");
  const empty = placeholder && `While it is empty, the form shows "${placeholder}".`;
  return [description ?? (control && controlHelp[control]) ?? (named ? undefined : empty), named && `${named}.`]
    .filter(Boolean)
    .join(" ");
}

function meaningOf(schema: SettingSchema): string {
  const { title, when = {} } = schema;
  const conditions = Object.entries(when).map(
    ([key, values]) =>
      `${code(key)} is ${values.map((value) => ((value ?? "") === "" ? "not set" : literal(value))).join(" or ")}`,
  );
  return [
    title && `${title}.`,
    explanationOf(schema),
    conditions.length > 0 && `Only while ${conditions.join(" and ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function rowsOf({ properties = {}, required = [] }: SettingSchema, start: string): string[][] {
  return Object.entries(properties).flatMap(([key, schema]) => {
    const isEmpty = schema.default === undefined || /^(\[\]|\{\}|"")$/.test(JSON.stringify(schema.default));
    const usual = required.includes(key) ? "required" : isEmpty ? "" : literal(schema.default);
    const inner = schema.items ? rowsOf(schema.items, `${start}${key}[].`) : rowsOf(schema, `${start}${key}.`);
    return [[code(start + key), valuesOf(schema), usual, meaningOf(schema)], ...inner];
  });
}

export function settingsTable(schema: SettingSchema): Block[] {
  const rows = rowsOf(schema, "");
  return rows.length > 0 ? [{ heads: ["Setting", "Value", "Default", "Meaning"], rows }] : [];
}
