import { messageOf } from "../../base/errors.ts";
import { parsePath } from "../../connectors/formats/json/json-path.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { documentSource, fetching, outputFiles, recordField } from "../settings/record-steps.ts";
import { numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { xmlNode } from "../mapping/xml.ts";
import { javaHashCode } from "../conversion/java-hash.ts";

const jsonInput: StepMapping = (node, context) => {
  const fields = node.all("fields/field").map((field) => {
    const given = field.text("path")?.trim() ?? "$";
    const path = given.startsWith("$") ? given : `$.${given}`;
    try {
      if (!path.includes("${")) parsePath(path);
    } catch (error) {
      context.unsupported(messageOf(error));
    }
    const read = recordField(field);
    // Text of nothing but spaces is emptied.
    return { ...read, path, nullIf: read.type === "text" && !read.trim ? "" : undefined };
  });
  const step = {
    type: "json-input",
    settings: {
      ...documentSource(node, context, node.text("valueField"), node.flag("IsAFile")),
      dropSource: node.flag("IsInFields") && node.flag("removeSourceField"),
      fields,
      requirePaths: !node.flag("ignoreMissingPath"),
      padLists: node.flag("defaultPathLeafToNull", true),
      skipNullRows: !node.flag("includeNulls", context.dialect === "hop"),
      javaNumbers: context.dialect === "kettle" && fields.some(({ type }) => type === "text"),
      rowIfEmpty: true,
      repeats: "last",
      halfCharacters: "replace",
    },
  };
  return fetching(step, node, context);
};

/** Java's HashMap has 16 places, or as many more as keep it three quarters full. */
function inHashMapOrder<Member extends { key?: string }>(members: Member[]): Member[] {
  const distinct = [...new Map(members.map((member) => [member.key, member])).values()];
  const places = Math.max(16, 2 ** Math.ceil(Math.log2(distinct.length / 0.75)));
  const placeOf = ({ key = "" }: Member) => {
    const hash = javaHashCode(key);
    return (hash ^ (hash >>> 16)) & (places - 1);
  };
  return distinct.toSorted((one, other) => placeOf(one) - placeOf(other));
}

/** By their names inside `<file>`, the tags that current Hop writes beside it. */
const hopFileTags = {
  name: "fileName",
  extension: "extension",
  append: "fileAppended",
  add_date: "dateInFilename",
  add_time: "timeInFilename",
  split: "transformNrInFilename",
  SpecifyFormat: "specifyingFormat",
  date_time_format: "dateTimeFormat",
  DoNotOpenNewFileInit: "doNotOpenNewFileInit",
};

/** The step with the options of its file where Kettle has them. */
function withFileTag(node: XmlNode): XmlNode {
  if (node.child("file")) return node;
  const file = Object.entries(hopFileTags).map(([tag, own]) => [tag, node.text(own)]);
  const moved = xmlNode(node.name, {});
  moved.children.push(xmlNode("file", Object.fromEntries(file)), ...node.children);
  return moved;
}

function jsonFiles(node: XmlNode, size: number | string | undefined, context: MappingContext) {
  if (node.flag("file/append")) context.unsupported("Only JSON Lines can be appended to");
  // Only a size of 0 leaves the number out of the name.
  const numbered = size === undefined && context.dialect === "kettle";
  return { ...outputFiles(node, context, { every: size ?? 0, numbered }), encoding: node.text("encoding") };
}

const jsonOutput: StepMapping = (node, context) => {
  const operation = node.text("operation_type") ?? "outputvalue";
  const size = numberOrVariable(node, "nrRowsInBloc");
  const objectPerValue = node.flag("compatibility_mode");
  const fields = node
    .all("fields/field")
    .map((field) => ({ name: field.text("name"), key: field.text("element") ?? field.text("name") }));
  const writing = (destination: object) => ({
    type: "json-output",
    settings: {
      ...destination,
      layout: "array",
      arrayKey: node.text("jsonBloc"),
      likeKettle: true,
      objectPerValue,
      fields: objectPerValue ? fields : inHashMapOrder(fields),
    },
  });
  const toField = () => writing({ outputField: node.text("outputValue"), rowsPerValue: size ?? 0 });
  const withFile = withFileTag(node);
  if (operation === "outputvalue") return toField();
  const toFiles = writing(jsonFiles(withFile, size, context));
  return operation === "both" && context.next.length > 0 ? { before: [toFiles], ...toField() } : toFiles;
};

export default { JsonInput: jsonInput, JsonOutput: jsonOutput } satisfies Mappings;
