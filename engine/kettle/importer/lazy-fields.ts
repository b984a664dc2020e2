// With lazy conversion Kettle keeps a value as it was read until a step uses it. So a bad value that nothing uses cannot
// fail, and a text file gets an untouched one as it was written. Reading such a field as text gives the same results.
import type { Field } from "../../../shared/fields.ts";
import { isNumeric } from "../../../shared/fields.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import { sameName } from "../../../shared/names.ts";
import { quoteRegex } from "../../base/java-regex.ts";
import { parseXml } from "../mapping/xml.ts";

/** `concatenations` names the steps that were Concat fields. */
type Graph = Pick<Flow, "steps" | "hops"> & { concatenations: string[] };
type ReadField = Partial<Field> & { name: string; trim?: string };

/** What becomes of a field. `recoded` is a copy into a file whose encoding is named, and `left` an end that keeps it. */
type Fate = "used" | "copied" | "recoded" | "left";

/** These pass on, untouched, the fields that their settings do not name. */
const PASSING = [
  "dummy",
  "filter",
  "formula",
  "sort",
  "sequence",
  "switch",
  "map-values",
  "split-field",
  "regex",
  "split-to-rows",
  "clone-rows",
  "window",
  "database-lookup",
  "database-join",
  "join",
  "lookup",
];

const isJavaClass = ({ type, settings }: Step) => type === "kettle" && settings.originalType === "UserDefinedJavaClass";

const listOf = <Item>(setting: unknown) => (setting ?? []) as Item[];

/** Kettle converts a value on its way out unless its format is that of the text that was read. */
function keepsFormat({ type = "text", mask, groupingSymbol, length, scale, trim }: ReadField): boolean {
  if (trim && trim !== "none") return false;
  if (type === "text") return length === undefined;
  if (type === "integer") return false;
  return !isNumeric(type) || (length === undefined && scale === undefined && !!mask && !!groupingSymbol);
}

function fateInOutput({ settings }: Step, field: ReadField): Fate[] {
  const listed = listOf<ReadField>(settings.fields);
  const own = listed.find(({ name }) => sameName(name, field.name));
  if (sameName(field.name, settings.fileField as string | undefined)) return ["used"];
  if (listed.length > 0 && !own) return [];
  const isRespelt =
    own &&
    (isNumeric(field.type ?? "text") || (own.mask ?? field.mask) !== field.mask || !keepsFormat({ ...field, ...own }));
  // Only text is enclosed by force, and a number that is read as text would be too.
  const wouldBeQuoted = settings.quoting === "text" && (field.type ?? "text") !== "text";
  if (wouldBeQuoted || !(settings.javaText || (keepsFormat(field) && !isRespelt))) return ["used"];
  return [settings.encoding ? "recoded" : "copied"];
}

/** The names under which a field leaves Select fields; undefined if that changes it. */
function namesAfterSelect({ settings }: Step, name: string): string[] | undefined {
  const listed = listOf<{ field: string; rename?: string }>(settings.fields);
  const own = listed.filter(({ field }) => sameName(field, name));
  if (own.flatMap(Object.keys).some((key) => key !== "field" && key !== "rename")) return undefined;
  if (own.length > 0) return own.map(({ rename }) => rename ?? name);
  const isDropped = listed.length > 0 && (settings.others ?? "drop") === "drop";
  return isDropped || listOf<string>(settings.remove).some((each) => sameName(each, name)) ? [] : [name];
}

export function mentions({ settings }: Step, name: string): boolean {
  const text = JSON.stringify(settings).toLowerCase();
  const word = quoteRegex(name.toLowerCase());
  return /["'\\\]]/.test(name) || new RegExp(`(?<!\\w)${word}(?!\\w)|all_fields|\\$\\{`).test(text);
}

/** Java that gets at fields by position, through the row's description, or by a name that it works out. */
const REACHES_ANY_FIELD = /\w\s*\[\s*[^\s\]]|RowMeta(?!(\(\))?\s*(\.size\(|,))|Fields\.\w+\s*,(?!\s*"[^"]*"\s*\))/i;

function passesUntouched(step: Step, name: string): boolean {
  if (mentions(step, name)) return false;
  if (step.type === "group-by") return !!step.settings.keepRows;
  if (step.type === "unique") return listOf(step.settings.by).length > 0;
  if (!isJavaClass(step)) return PASSING.includes(step.type);
  const code = parseXml(step.settings.xml as string, step.name).all("definitions/definition/class_source");
  return code.every(({ content }) => !REACHES_ANY_FIELD.test(content));
}

/** The new fields that a lookup, a grouping or a window fills with a field's values as they are. */
function copiesOf({ settings }: Step, name: string): string[] {
  return listOf<Partial<Record<"field" | "name" | "rename" | "function", string>>>(
    settings.aggregates ?? settings.values,
  )
    .filter(
      (each) => sameName(name, each.field) && /^(first|last|min|max|previous|next)/.test(each.function ?? "first"),
    )
    .map((each) => each.rename ?? each.name ?? name);
}

/** The names that a field may have after a step. A join numbers a name that both its sides have. */
function namesAfter(step: Step, name: string, input?: string): string[] {
  if (step.type === "lookup" && input === "lookup") return copiesOf(step, name);
  if (step.type === "group-by" && !step.settings.keepRows)
    return [...listOf<string>(step.settings.by).filter((key) => sameName(key, name)), ...copiesOf(step, name)];
  if (step.type === "join") return [name, `${name}_1`, `${name}_2`];
  // Sort converts its keys.
  if (step.type === "sort") return mentions(step, name) ? [] : [name];
  return [name, ...copiesOf(step, name)];
}

/** Follows a field along every path from the step that it leaves. `seen` ends a path that goes in a circle. */
function fatesAfter(graph: Graph, from: Step, field: ReadField, seen = new Set<string>()): Fate[] {
  const place = JSON.stringify([from.name, field.name]);
  if (seen.has(place)) return [];
  seen.add(place);
  const hops = graph.hops.filter(({ disabled }) => !disabled);
  const next = hops.filter((hop) => hop.from === from.name);
  if (next.length === 0) return ["left"];
  return next.flatMap(({ to, input }): Fate[] => {
    const step = graph.steps.find(({ name }) => name === to)!;
    const onwards = () =>
      namesAfter(step, field.name, input).flatMap((name) => fatesAfter(graph, step, { ...field, name }, seen));
    if (step.type === "lookup" && input === "lookup") return ["used", ...onwards()];
    if (graph.concatenations.includes(to) && mentions(step, field.name)) return ["used", "copied"];
    // Rows that meet others must keep their types.
    const meets = hops.filter((hop) => hop.to === to && hop.input === input).length > 1;
    if (meets && step.type !== "join")
      return ["used", ...(step.type === "text-file-output" ? fateInOutput(step, field) : []), ...onwards()];
    if (step.type === "text-file-output")
      return [...fateInOutput(step, field), ...fatesAfter(graph, step, field, seen)];
    if (step.type === "select-fields")
      return (
        namesAfterSelect(step, field.name)?.flatMap((name) => fatesAfter(graph, step, { ...field, name }, seen)) ?? [
          "used",
        ]
      );
    // A step that only reads a value leaves it as it was read.
    return passesUntouched(step, field.name) ? onwards() : ["used", ...onwards()];
  });
}

/** Changes the settings of a lazy reader. Returns the fields that Kettle copies as they were read, and Samovar cannot. */
export function readLazily(graph: Graph, reader: Step): string[] {
  const fields = listOf<ReadField>(reader.settings.fields).map((field) => {
    const fates = new Set(fatesAfter(graph, reader, field));
    const isCopied = fates.has("copied") || fates.has("recoded");
    const isText = (field.type ?? "text") === "text";
    return { field, fates, isCopied, isText, staysText: !fates.has("used") && (isCopied || fates.size === 0) };
  });
  reader.settings.fields = fields.map(({ field, isText, staysText }) => {
    const { name, width, trim } = field as ReadField & { width?: number };
    return staysText && !isText ? { name, ...(width !== undefined && { width }), ...(trim && { trim }) } : field;
  });
  const onlyCopiesBytes = fields.every(
    ({ fates, isText, staysText }) => !isText || (staysText && !fates.has("recoded")),
  );
  if (onlyCopiesBytes && fields.some(({ isText }) => isText) && !reader.settings.encoding)
    reader.settings.badBytes = "pass";
  return fields
    .filter(({ isCopied, isText, staysText }) => isCopied && !isText && !staysText)
    .map(({ field }) => field.name);
}
