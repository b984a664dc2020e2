import jsYaml, { FAILSAFE_SCHEMA, load, Type, YAMLException } from "js-yaml";
import type { Node } from "yaml";
import { Document, isMap, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import type { SettingPath } from "../../../shared/settings.ts";
import { isVariable } from "../../../shared/variables.ts";
import { messageOf } from "../../base/errors.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import type { StoredFormat } from "../formats/stored-format.ts";
import type { Settings } from "../../../shared/flow.ts";

/** A YAML file, and the means to blame one of its lines. */
export interface YamlFile {
  value: unknown;
  lineOf(path: SettingPath): number;
  refuse(path: SettingPath, cause: string): never;
}

/** 007, 1.50 and a 20-digit id stay as written. They become numbers only where a setting is a number. */
const plainNumber = new Type("tag:yaml.org,2002:float", {
  kind: "scalar",
  resolve: (text: string) => Number.isFinite(Number(text)) && String(Number(text)) === text,
  construct: Number,
});
const { types } = jsYaml as unknown as { types: Record<"null" | "bool", Type> };
const valueSchema = FAILSAFE_SCHEMA.extend({ implicit: [types.null, types.bool, plainNumber] });

export const loadValue = (text: string): unknown => load(text, { schema: valueSchema });

const MOST_VALUES_PER_CHARACTER = 10;

/**
 * Values are read by js-yaml, and `yaml` is asked only for what it alone knows: lines and comments. `yaml` refuses a quoted
 * text or a [list] whose later lines are not indented, as people write them, and takes 220 ms over 500 steps against 33.
 */
export function parseYaml(text: string, fileName: string): YamlFile {
  const refuseAt = (line: number, cause: string): never => {
    throw new Error(`${fileName} line ${line}: ${cause}`);
  };
  const lineCounter = new LineCounter();
  let document: Document | undefined;
  const lineOf = (path: SettingPath): number => {
    document ??= parseDocument(text, { lineCounter });
    const parent = document.getIn(path.slice(0, -1), true);
    const key = isMap(parent) && parent.items.find((item) => isScalar(item.key) && item.key.value === path.at(-1))?.key;
    const start = ((key || document.getIn(path, true)) as Node | undefined)?.range?.[0];
    return start === undefined ? (path.length > 0 ? lineOf(path.slice(0, -1)) : 1) : lineCounter.linePos(start).line;
  };
  let room = (text.length + 1) * MOST_VALUES_PER_CHARACTER;
  const count = (value: unknown): void => {
    if (room-- === 0) throw new Error("Its aliases stand for too many values");
    if (typeof value === "object" && value !== null) Object.values(value).forEach(count);
  };
  try {
    const value = loadValue(text);
    count(value);
    return { value, lineOf, refuse: (path, cause) => refuseAt(lineOf(path), cause) };
  } catch (error) {
    const lastLine = text.trimEnd().split("\n").length;
    if (error instanceof YAMLException) return refuseAt(Math.min(lastLine, (error.mark?.line ?? 0) + 1), error.reason);
    return refuseAt(1, messageOf(error));
  }
}

/** Refuses connections that spell out a password, in a file that is read or about to be written. */
export function refusePasswords(connections: Record<string, object> = {}, refuse?: YamlFile["refuse"]): void {
  for (const [name, connection] of Object.entries(connections)) {
    for (const [key, password] of Object.entries(connection)) {
      if (!/^password$|(Password|Secret|Token)$/.test(key)) continue;
      if (!password || (typeof password === "string" && isVariable(password))) continue;
      const cause = `A password is never kept in a file. For "${name}", write a variable such as \${DB_PASSWORD}, or use the keychain`;
      refuse?.(["connections", name, key], cause);
      throw new Error(cause);
    }
  }
}

/** The version of its format that a stored file starts with. */
function versionIn(file: YamlFile): number {
  const { value } = file;
  if (typeof value !== "object" || value === null || !("samovar" in value))
    return file.refuse([], `This is not a Samovar file: it does not start with "samovar: 1"`);
  return Number(value.samovar);
}

/** Checks a stored file's version and shape, makes a value of it with `read`, and brings that to the current version. */
export function readStoredYaml<Schema extends z.ZodType, Value>(
  file: YamlFile,
  schema: Schema,
  format: StoredFormat<Value>,
  read: (written: z.output<Schema>) => Value,
): Value {
  const version = versionIn(file);
  if (version > format.version) file.refuse(["samovar"], format.tooNew("This file", version));
  const parsed = parseSettings(schema, file.value as Settings);
  if (parsed.errors) return file.refuse(parsed.errors[0].setting, parsed.errors[0].message);
  return format.upgrade(read(parsed.settings), version, "This file");
}

const LONGEST_ONE_LINER = 100;

/** YAML in which small maps and lists inside the top-level ones take one line each, and long text is a block. */
export function formatYaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  const isShort = (node: unknown) => {
    const text = JSON.stringify(node);
    return text.length <= LONGEST_ONE_LINER && !text.includes("\\n");
  };
  visit(document, {
    Scalar(_, node) {
      // Only quotes keep text that is all white space, or holds a character that YAML forbids elsewhere.
      if (typeof node.value === "string" && /^\s+$|[\ufffe\uffff]/.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
    Collection(_, node, path) {
      const [, , section] = path;
      const isStep = path.length === 4 && "key" in section && ["steps", "entries"].includes(String(section.key));
      const holdsRecords = isSeq(node) && node.items.some((item) => !isScalar(item));
      if (path.length > 3 && !isStep && !holdsRecords && isShort(node)) node.flow = true;
    },
  });
  const text = document.toString({ lineWidth: 0, blockQuote: "literal" });
  return text.replace(/^layout:\n[^]*/m, (layout) => layout.replaceAll(/\[ (-?\d+, -?\d+) \]$/gm, "[$1]"));
}

/** A text as it may stand anywhere in a file, a list on one line included. */
export const formatScalar = (text: string) =>
  /^[\w./][\w./ -]*$/.test(text) && parseDocument(text).toJS() === text ? text : JSON.stringify(text);
