import { messageOf } from "../../base/errors.ts";
import { parsePath } from "../../connectors/formats/json/json-path.ts";
import type { Mappings, StepMapping } from "../mapping/mapping.ts";
import { documentSource, fetching, outputFiles, recordField } from "../settings/record-steps.ts";
import { numberOrVariable } from "../mapping/values.ts";

const jsonInput: StepMapping = (node, context) => {
  const fields = node.all("fields/field").map((field) => {
    const given = field.text("path")?.trim() ?? "$";
    const path = given.startsWith("$") ? given : `$.${given}`;
    try {
      if (!path.includes("${")) parsePath(path);
    } catch (error) {
      context.unsupported(messageOf(error));
    }
    return { ...recordField(field), path };
  });
  const step = {
    type: "json-input",
    settings: {
      ...documentSource(node, context, node.text("valueField"), node.flag("IsAFile")),
      dropSource: node.flag("IsInFields") && node.flag("removeSourceField"),
      fields,
      requirePaths: !node.flag("ignoreMissingPath"),
      padLists: node.flag("defaultPathLeafToNull", true),
      skipNullRows: !node.flag("includeNulls"),
      rowIfEmpty: true,
    },
  };
  return fetching(step, node, context);
};

const jsonOutput: StepMapping = (node, context) => {
  const operation = node.text("operation_type") ?? "outputvalue";
  const size = numberOrVariable(node, "nrRowsInBloc") ?? 0;
  const toField = operation === "outputvalue";
  if (operation === "both" && context.next.length > 0)
    context.unsupported("One step writes to a file or to a field, not both: use two");
  if (node.flag("compatibility_mode"))
    context.unsupported("Compatibility mode, with an object for each value, is not supported");
  if (!toField && node.flag("file/append")) context.unsupported("Only JSON Lines can be appended to");
  const destination = toField
    ? { outputField: node.text("outputValue"), rowsPerValue: size }
    : { ...outputFiles(node, context, { every: size }), encoding: node.text("encoding") };
  return {
    type: "json-output",
    settings: {
      ...destination,
      layout: "array",
      arrayKey: node.text("jsonBloc") ?? (context.dialect === "hop" ? undefined : ""),
      fields: node.all("fields/field").map((field) => ({ name: field.text("name"), key: field.text("element") })),
    },
  };
};

export default { JsonInput: jsonInput, JsonOutput: jsonOutput } satisfies Mappings;
