import type { Settings } from "../../../shared/flow.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { isNumber, storedNumber } from "./numbers.ts";

export interface Property {
  key: string;
  schema: SettingSchema;
  required: boolean;
}

/** Of several allowed types, text if it is among them, since text can spell the others. */
export function simplified(schema: SettingSchema = {}): SettingSchema {
  const { anyOf, ...hints } = schema;
  return anyOf ? simplified({ ...(anyOf.find(({ type }) => type === "string") ?? anyOf[0]), ...hints }) : schema;
}

export const propertiesOf = ({ properties = {}, required = [] }: SettingSchema): Property[] =>
  Object.entries(properties).map(([key, schema]) => ({
    key,
    schema: { title: key, ...simplified(schema) },
    required: required.includes(key),
  }));

export const asSettings = (value: unknown) => (typeof value === "object" && value !== null ? value : {}) as Settings;

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function applies({ key, schema }: Property, parent: SettingSchema, values: Settings): boolean {
  if (schema.importedOnly && !isSet(values[key], schema)) return false;
  return Object.entries(schema.when ?? {}).every(([other, allowed]) =>
    allowed.some((each) => (each ?? undefined) === (values[other] ?? parent.properties?.[other]?.default)),
  );
}

export const isSet = (value: unknown, schema: SettingSchema) =>
  value !== undefined && JSON.stringify(value) !== JSON.stringify(schema.default ?? (Array.isArray(value) ? [] : {}));

export const isCode = ({ control }: SettingSchema) =>
  control === "expression" || control === "sql" || control === "script";

/** Whether it needs more room than a cell or half a line has. */
export const isLarge = (schema: SettingSchema) =>
  isCode(schema) || schema.type === "array" || schema.type === "object" || schema.control === "long-text";

/** A setting's value for some text from a spreadsheet. */
export function fromPasted(text: string, schema: SettingSchema): unknown {
  const word = text.trim().toLowerCase();
  if (word === "") return undefined;
  if (schema.type === "boolean" && /^(y|yes|true|x|1|n|no|false|0)$/.test(word)) return /^[ytx1]/.test(word);
  if (isNumber(schema)) return storedNumber(text, schema);
  const named = (key: string | number) =>
    [String(key), schema.labels?.[key]].some((name) => name?.toLowerCase() === word);
  return schema.enum?.find(named) ?? text;
}

/** Neighbours that are `inline` share a line, three at most. */
export function inLines(properties: Property[]): Property[][] {
  const lines: Property[][] = [];
  for (const property of properties) {
    const line = lines.at(-1);
    if (property.schema.inline && line?.[0].schema.inline && line.length < 3) line.push(property);
    else lines.push([property]);
  }
  return lines;
}

/** A flag that means something other than no while it is not set. */
export const isThreeWay = (schema: SettingSchema) => schema.placeholder !== undefined && schema.default === undefined;
