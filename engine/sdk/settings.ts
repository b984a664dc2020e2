import { z } from "zod";
import { fieldTypes } from "../../shared/fields.ts";
import type { Control, SettingHints } from "../../shared/settings.ts";

const hinted = <Schema extends z.ZodType>(schema: Schema, title: string, hints?: SettingHints) =>
  schema.meta({ title, ...hints });

/** A control that means nothing while it is empty. Add `.optional()` where it may be left out. */
const filled = (control: Control, usualTitle: string, usualHints?: SettingHints) => {
  return (title = usualTitle, hints?: SettingHints) =>
    hinted(z.string().min(1), title, { control, ...usualHints, ...hints });
};

/** Schemas with a label and a control. Chain zod's `.default()` or `.optional()` as usual. */
export const setting = {
  object: z.strictObject,
  text: (title: string, hints?: SettingHints) => hinted(z.string(), title, hints),
  number: (title: string, hints?: SettingHints) => hinted(z.number(), title, hints),
  /** A whole number, `minimum` or more. */
  count: (title: string, { minimum = 0, ...hints }: SettingHints & { minimum?: number } = {}) =>
    hinted(z.int().min(minimum), title, hints),
  flag: (title: string, hints?: SettingHints) => hinted(z.boolean(), title, hints),
  /** One of the keys of `labels`. */
  choice: <Key extends string>(title: string, labels: Record<Key, string>, hints?: SettingHints) =>
    hinted(z.enum(Object.keys(labels) as [Key, ...Key[]]), title, { labels, ...hints }),
  /** A list of objects is shown as a grid. */
  list: <Item extends z.ZodType>(title: string, item: Item, hints?: SettingHints) =>
    hinted(z.array(item), title, hints),
  /** Settings that belong together, under one heading. */
  group: <Shape extends z.ZodRawShape>(title: string, shape: Shape, hints?: SettingHints) =>
    hinted(z.strictObject(shape), title, hints),
  type: (title = "Type", hints?: SettingHints) => hinted(z.enum(fieldTypes), title, hints),
  field: filled("field", "Field"),
  newField: filled("new-field", "Name"),
  outputField: filled("output-field", "Field"),
  expression: filled("expression", "Expression", { verbatim: true }),
  script: filled("script", "Script", { verbatim: true }),
  sql: filled("sql", "SQL"),
  regex: filled("regex", "Pattern"),
  mask: filled("mask", "Mask"),
  longText: filled("long-text", "Text"),
  file: filled("file", "File"),
  outputFile: filled("output-file", "File"),
  folder: filled("folder", "Folder"),
  flow: filled("flow", "Flow"),
  parameter: filled("parameter", "Name"),
  sheet: filled("sheet", "Sheet"),
  step: filled("step", "Step"),
  connection: filled("connection", "Connection"),
  table: filled("table", "Table"),
  column: filled("column", "Column"),
  password: filled("password", "Password"),
};
