// Values that are the same as in Kettle, but that a text file pads or spells otherwise.
import { reachable } from "../../../shared/graph.ts";
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";
import type { Drawn } from "./chain-differences.ts";
import { READS_COLUMNS, typeOf } from "./chain-differences.ts";

const FILE_READER = /^(CsvInput|FixedInput|\w*TextFileInput2?|ExcelInput|JsonInput|getXMLData|LoadFileInput)$/;
const ADDED_FIELD = /^(shortFile|path|rootUri|uri|extension|size)(Name)?FieldName$/i;
const KEEPS_SIGN = /^(MULTIPLY|DIVIDE|PERCENT_1|REMAINDER|CEIL|ROUND_CUSTOM_\d)$/i;

const isText = (field: XmlNode) => (fieldType(field.text("type")) ?? "text") === "text";
const hasLength = (field: XmlNode) => (field.number("length") ?? -1) > 0;

const addsFields = (node: XmlNode) =>
  FILE_READER.test(typeOf(node)) &&
  (node.flag(["include", "include_filename"]) ||
    node.children.some(({ name, content }) => ADDED_FIELD.test(name) && content !== ""));

/** Fields whose values may be empty text in Kettle, and not null. */
function mayBeEmpty(node: XmlNode): XmlNode[] {
  if (typeOf(node) === "UserDefinedJavaClass") return node.all("fields/field");
  const fields = FILE_READER.test(typeOf(node)) ? node.all("fields/field").filter(isText) : [];
  return fields.filter((field) => /^(left|right|both)$/.test(field.text("trim_type") ?? ""));
}

/** Fields of which the step may make a negative zero. */
function mayBeNegativeZero(node: XmlNode): (string | undefined)[] {
  const isFloat = (item: XmlNode) => (fieldType(item.text("value_type", "type")) ?? "float") === "float";
  if (typeOf(node) === "Janino")
    return node
      .all("formula")
      .filter((item) => isFloat(item) && /[-*/%]|ceil/.test(item.text("formula_string") ?? ""))
      .map((item) => item.text("replace_field") ?? item.text("field_name"));
  if (typeOf(node).startsWith("ScriptValue"))
    return node
      .all("fields/field")
      .filter(isFloat)
      .map((item) => item.text("rename") ?? item.text("name"));
  return node
    .all("calculation")
    .filter((item) => isFloat(item) && KEEPS_SIGN.test(item.text("calc_type") ?? "") && !item.flag("remove"))
    .map((item) => item.text("field_name"));
}

/** The reasons for a Text file output. Each names the first earlier step that it holds for. */
export function writtenDifferences(name: string, { nodes, hops }: Drawn): string[] {
  const output = nodes.get(name)!;
  const listed = output.all("fields/field");
  const pads = !output.flag("file/fast_dump");
  const takesLengths = pads && listed.length === 0;
  const listing = (field?: string) => listed.find((each) => each.text("name") === field);
  const earlier = [...reachable(hops, name, "upstream")].filter((each) => each !== name);
  const first = (reasonOf: (node: XmlNode, step: string) => string | false | undefined) =>
    earlier.flatMap((step) => reasonOf(nodes.get(step)!, step) || []).slice(0, 1);
  const readsColumns = earlier.some((step) => READS_COLUMNS.test(typeOf(nodes.get(step)!)));

  return [
    ...first(
      (node, step) =>
        takesLengths &&
        addsFields(node) &&
        `The fields that "${step}" adds about its file are not padded, where Kettle pads them with spaces`,
    ),
    ...first(
      (node, step) =>
        takesLengths &&
        /^(DBJoin|DynamicSQLRow)$/.test(typeOf(node)) &&
        `If "${step}" gives a MySQL TEXT column, it is not padded, where Kettle adds thousands of spaces`,
    ),
    ...first((node, step) => {
      const changed = node.all("fields/meta").find((each) => each.text("type") === "String" && !hasLength(each));
      return (
        takesLengths &&
        readsColumns &&
        changed &&
        `If "${step}" makes text of a database's number or time, it is written whole, where Kettle cuts or pads it to its column's size`
      );
    }),
    ...first((node, step) => {
      const padded = mayBeEmpty(node).find((field) => {
        const own = listing(field.text("name", "field_name"));
        return takesLengths
          ? (field.number("length") ?? field.number("field_length") ?? -1) > 0
          : own && hasLength(own);
      });
      return pads && padded && `Empty text from "${step}" is not padded to its field's length, where Kettle pads it`;
    }),
    ...first((node, step) => {
      const field = mayBeNegativeZero(node).find((each) => listed.length === 0 || listing(each));
      return field && `If "${step}" makes ${field} a negative zero, such as -1.5 times 0, only Kettle writes its minus`;
    }),
  ];
}
