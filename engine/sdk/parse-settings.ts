import { z } from "zod";
import type { Settings } from "../../shared/flow.ts";
import { withValues } from "../../shared/names.ts";
import type { SettingPath, SettingSchema } from "../../shared/settings.ts";
import { mapSettings, takesNames } from "../../shared/settings.ts";
import { isVariable } from "../../shared/variables.ts";
import { messageOf, SettingError } from "../base/errors.ts";
import { plainPassword } from "../base/obfuscated-passwords.ts";
import { keepSecret } from "../base/secrets.ts";
import { numberFromText, spellingAdvice } from "../../shared/number-text.ts";

export class UnknownSettingError extends SettingError {}

const schemas = new WeakMap<z.ZodType, SettingSchema>();

/** The JSON Schema of some settings, with their labels and controls. */
export function describeSettings(settings: z.ZodType): SettingSchema {
  if (!schemas.has(settings)) schemas.set(settings, z.toJSONSchema(settings, { io: "input" }) as SettingSchema);
  return schemas.get(settings)!;
}

/** A file, or a variable, may spell a number or a flag as text, and text as a number. */
function coerced(value: unknown, { type }: SettingSchema): unknown {
  if (type === "string" && (typeof value === "number" || typeof value === "boolean")) return String(value);
  if (typeof value !== "string" || value.trim() === "") return value;
  if (type === "number" || type === "integer") return numberFromText(value, type === "integer") ?? value;
  if (type === "boolean" && /^(true|yes|y|false|no|n)$/i.test(value)) return /^[ty]/i.test(value);
  return value;
}

/** The rows of a list for `id, "city, state"`. Each name is the first setting of its row. */
function listOfNames(text: string, { items }: SettingSchema): unknown[] {
  const [key] = Object.keys(items?.properties ?? {});
  const parts = (text.match(/(?:"[^"]*"|[^,])+/g) ?? []).map((part) => part.trim().replace(/^"(.*)"$/s, "$1"));
  return parts.filter(Boolean).map((name) => (key ? { [key]: name } : name));
}

function locate(schema: SettingSchema, path: SettingPath): { label: string; schema: SettingSchema } {
  const labels: string[] = [];
  for (const key of path) {
    schema = (typeof key === "number" ? schema.items : schema.properties?.[key]) ?? {};
    labels.push(typeof key === "number" ? `row ${key + 1}` : (schema.title ?? key));
  }
  return { label: labels.join(", "), schema };
}

function explain(issue: z.core.$ZodIssue, root: SettingSchema): SettingError {
  const path = issue.path.filter((key) => typeof key !== "symbol");
  const { label, schema } = locate(root, path);
  const say = (words: string) => new SettingError(path, `${label} ${words}`.trim());
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(schema.properties ?? {}).join(", ") || "none";
    return new UnknownSettingError(
      [...path, issue.keys[0]],
      `There is no setting "${issue.keys[0]}" (the settings are: ${known})`,
    );
  }
  if (issue.code === "custom") return new SettingError(path, issue.message);
  if (issue.input === undefined || issue.input === null || issue.input === "") return say("needs a value");
  const given = schema.control === "password" ? "" : `, not ${JSON.stringify(issue.input).slice(0, 60)}`;
  if (issue.code === "invalid_value") return say(`must be one of ${issue.values.join(", ")}${given}`);
  if (issue.code === "too_small" && issue.origin === "array") return say(`needs at least ${issue.minimum}`);
  if (issue.code === "too_small" && issue.origin !== "string") return say(`must be at least ${issue.minimum}${given}`);
  if (issue.code !== "invalid_type") return say(`is not valid: ${issue.message}`);
  if (issue.expected === "number") return say(`must be a number${given}${spellingAdvice(issue.input)}`);
  const kinds: Record<string, string> = {
    string: "text",
    int: "a whole number",
    boolean: "true or false",
    array: "a list",
  };
  return say(`must be ${kinds[issue.expected] ?? "a group of settings"}${given}`);
}

/** zod leaves out a key called `__proto__`, so a step or variable of that name goes through it under another. */
const PROTO = "__proto__";
const PROTO_ALIAS = `${PROTO}\u200b`;

function withKeyRenamed(value: unknown, from: string, to: string): unknown {
  if (Array.isArray(value)) return value.map((item) => withKeyRenamed(item, from, to));
  if (typeof value !== "object" || value === null) return value;
  const copy = withValues(value, (item) => withKeyRenamed(item, from, to));
  if (!Object.hasOwn(copy, from)) return copy;
  return Object.fromEntries(Object.entries(copy).map(([key, item]) => [key === from ? to : key, item]));
}

export type ParsedSettings<Parsed> = { settings: Parsed; errors?: undefined } | { errors: SettingError[] };

/** Replaces variables (if given `expand`), fills in defaults and validates. */
export function parseSettings<Schema extends z.ZodType>(
  settings: Schema,
  given: Settings,
  expand?: (text: string, control?: string) => string,
): ParsedSettings<z.output<Schema>> {
  const root = describeSettings(settings);
  const errors: SettingError[] = [];
  const prepared = mapSettings(root, given, (value, schema, path) => {
    const isList = typeof value === "string" && takesNames(schema) && value.includes("${");
    if (isList && !expand) return listOfNames(value, schema);
    if (!expand || typeof value !== "string" || schema.verbatim) return coerced(value, schema);
    try {
      if (isList) return listOfNames(expand(value), schema);
      if (schema.control !== "password" || value === "") return coerced(expand(value, schema.control), schema);
      if (isVariable(value)) return keepSecret(plainPassword(expand(value)));
      throw new Error("A password is never saved in a flow. Give it as a variable, as in ${API_PASSWORD}");
    } catch (error) {
      errors.push(new SettingError(path, messageOf(error)));
      return value;
    }
  });
  if (errors.length > 0) return { errors };
  const result = settings.safeParse(withKeyRenamed(prepared, PROTO, PROTO_ALIAS), { reportInput: true });
  return result.success
    ? { settings: withKeyRenamed(result.data, PROTO_ALIAS, PROTO) as z.output<Schema> }
    : { errors: result.error.issues.map((issue) => explain(issue, root)) };
}

/**
 * As `parseSettings`, by Kettle's rule for variables: one that is empty or 0, where that is no valid value, leaves a
 * pattern or a limit unset. A setting that has a default is never left to it.
 */
export const parseLooseSettings: typeof parseSettings = (settings, given, expand) => {
  const parsed = parseSettings(settings, given, expand);
  if (!parsed.errors || !expand) return parsed;
  const faulty = new Set(parsed.errors.map(({ setting }) => String(setting)));
  const loosened = mapSettings(describeSettings(settings), given, (value, schema, path) => {
    const isCandidate = faulty.has(String(path)) && schema.default === undefined;
    return isCandidate && typeof value === "string" && isVariable(value) && /^0?$/.test(expand(value))
      ? undefined
      : value;
  });
  const again = parseSettings(settings, loosened as Settings, expand);
  return again.errors ? parsed : again;
};
