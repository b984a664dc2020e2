import { isNumeric, withUniqueNames } from "../../../shared/fields.ts";
import { sameName } from "../../../shared/names.ts";
import { added, formulaStep } from "../expressions/formulas.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { fieldFormat, fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

/** -2 leaves a length or precision as it is, and -1 takes it away. */
function sizeOf(node: XmlNode) {
  const { length, scale } = fieldFormat(node);
  const dropScale = scale === undefined && node.number("precision") === -1;
  return { length: node.number("length") === -1 ? 0 : length, scale, dropScale: dropScale || undefined };
}

function changeOf(meta: XmlNode, context: MappingContext) {
  const type = fieldType(meta.text("type"));
  const encoding = meta.text("encoding");
  if (type === "binary" && encoding && !/^utf-?8$/i.test(encoding))
    context.unsupported(`It encodes text as ${encoding}`);
  const change = {
    ...fieldFormat(meta),
    ...sizeOf(meta),
    type,
    locale: meta.text("date_format_locale")?.replace(/_+#.*/, "").replaceAll("_", "-"),
    zone: meta.text("date_format_timezone"),
    ignoreTrailing: (meta.flag("lenient_string_to_number") && type && isNumeric(type)) || undefined,
    lenient: meta.flag("date_format_lenient") || undefined,
  };
  return Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
}

/** Kettle selects, then removes, then changes, each by the names that the one before left. Here that is one list. */
const selectValues: StepMapping = (node, context) => {
  const named = (path: string) => node.all(path).filter((each) => each.text("name"));
  const selected = named("fields/field").map((field) => ({
    field: field.text("name")!,
    name: field.text("rename") ?? field.text("name")!,
    ...sizeOf(field),
  }));
  const others = selected.length === 0 ? "keep" : node.flag("fields/select_unspecified") ? "after-by-name" : "drop";
  const entries: {
    field: string;
    name: string;
    newName?: string;
    type?: string;
    length?: number;
    scale?: number;
    dropScale?: boolean;
    amongOthers?: boolean;
  }[] = withUniqueNames(selected);
  const find = (name: string) => entries.findIndex((entry) => sameName(entry.name, name));
  const remove: string[] = [];
  const gone: string[] = [];
  for (const name of named("fields/remove").map((each) => each.text("name")!)) {
    if (find(name) < 0) remove.push(name);
    else gone.push(entries.splice(find(name), 1)[0].field);
  }
  if (others !== "drop") remove.push(...gone);
  const sizedFirst: object[] = [];
  for (const meta of named("fields/meta")) {
    const name = meta.text("name")!;
    if (find(name) < 0 && others === "drop") throw new Error(`It changes the field ${name}, which it does not select`);
    if (find(name) < 0) entries.push({ field: name, name, amongOthers: others !== "keep" || undefined });
    const entry = entries[find(name)];
    const change = changeOf(meta, context);
    if (entry.type && change.type && entry.type !== change.type)
      context.unsupported(`It converts the field ${name} twice`);
    // A length from the list of selected fields is already there when a number becomes text, and may pad it.
    if (entry.length && change.type === "text" && !entry.type && !change.mask)
      sizedFirst.push({ field: entry.field, length: entry.length, scale: entry.scale });
    if (change.dropScale) entry.scale = undefined;
    if (change.scale !== undefined) entry.dropScale = undefined;
    Object.assign(entry, change, { newName: meta.text("rename") ?? entry.newName });
  }
  const fields = entries.map(({ field, name, newName = name, ...change }) => ({
    field,
    rename: newName === field ? undefined : newName,
    ...change,
  }));
  const before =
    sizedFirst.length > 0 ? [{ type: "select-fields", settings: { fields: sizedFirst, others: "keep" } }] : [];
  return { before, type: "select-fields", settings: { fields, others, remove } };
};

/** Gives just the fields of a schema definition, each converted from the field mapped to it, or null. */
const schemaMapping: StepMapping = (node, context) => {
  const schemaName = node.text("schemaName") ?? "";
  const schema = context.schemas.get(schemaName);
  if (!schema) throw new Error(`The project's metadata has no schema definition called ${schemaName}`);
  const sources = new Map(
    node.all("mappings/mapping").map((each) => [each.text("fieldSchemaDefinition"), each.text("fieldStream")]),
  );
  const nothing = `${context.name} (no value)`;
  const fields = schema.map(({ name, ...format }) => ({
    field: sources.get(name) ?? nothing,
    rename: name,
    ...format,
  }));
  const hasGaps = fields.some(({ field }) => field === nothing);
  const before = hasGaps ? [formulaStep([added(nothing, "null", { type: "text" })])] : [];
  return { before, type: "select-fields", settings: { fields, others: "drop" } };
};

export default { SelectValues: selectValues, SchemaMapping: schemaMapping } satisfies Mappings;
