import { quoteText } from "../../compute/expression/references.ts";
import { refuseOptions } from "../settings/entry-parts.ts";
import { call } from "../expressions/code.ts";
import { formulaStep, replaced } from "../expressions/formulas.ts";
import type { MappedStep, Mappings, StepMapping } from "../mapping/mapping.ts";
import { textIf } from "../settings/record-steps.ts";

/** A Formula step that leaves only these fields, under Kettle's names, of those that `listing` gives. */
function asInKettle(listing: MappedStep, given: string[], fields: [name: string | undefined, expression: string][]) {
  const own = given.map((name) => ({ field: name, rename: `listed_${name}` }));
  const formulas = fields.flatMap(([name, expression]) => (name ? replaced(name, expression) : []));
  return {
    ...formulaStep(formulas, { remove: own.map(({ rename }) => rename) }),
    before: [listing, { type: "select-fields", settings: { fields: own } }],
  };
}

const GetTableNames: StepMapping = (node, context) => {
  refuseOptions(node, context, {
    includeCatalog: "Listing catalogs",
    includeSchema: "Listing schemas",
    includeProcedure: "Listing procedures",
    sqlcreationfieldname: "The statement that creates a table",
    dynamicSchema: "A schema from a field",
  });
  const [tables, views, schema] = [node.flag("includeTable"), node.flag("includeView"), node.text("schemaname")];
  if (!tables && !views) context.unsupported("It lists neither tables nor views");
  if (node.flag("includeSynonym")) context.differs("Synonyms are not listed");
  if (!schema) context.differs("Only the connection's default schema is listed");
  const kinds = tables && views ? "all" : tables ? "table" : "view";
  return asInKettle(
    { type: "list-tables", settings: { connection: node.text("connection"), schema, kinds } },
    ["schema", "table", "kind"],
    [
      [
        node.text("tablenamefieldname"),
        `${node.flag("addSchemaInOutput") ? "listed_schema & '.' & " : ""}listed_table`,
      ],
      [node.text("objecttypefieldname"), "proper(listed_kind)"],
      [node.text("issystemobjectfieldname"), "false"],
    ],
  );
};

const typeNames = { text: "String", float: "Number", decimal: "BigNumber", datetime: "Date" };

const StepMetastructure: StepMapping = (node, context) => {
  context.differs("Comments and Origin are null, and a Timestamp is a Date");
  const names = Object.entries(typeNames).flat().map(quoteText);
  const isHop = context.dialect === "hop";
  /** Hop can rename each field, or leave it out. */
  function chosen(usual: string, fact = usual, nameTag = `${fact}Fieldname`) {
    const name = node.text(nameTag) ?? usual;
    return node.flag(`include${fact}Field`, true) ? name : undefined;
  }
  return asInKettle(
    { type: "describe-fields", settings: { withoutRows: false, withMasks: isHop } },
    ["position", "name", "type", "length", "scale", "rows", ...(isHop ? ["mask"] : [])],
    [
      [chosen("Position"), "listed_position"],
      [chosen("Fieldname", "Fieldname", "fieldFieldname"), "listed_name"],
      [chosen("Comments"), "to_text(null)"],
      [chosen("Type"), call("switch", "listed_type", ...names, "proper(listed_type)").text],
      [chosen("Length"), "coalesce(listed_length, -1)"],
      [chosen("Precision"), "coalesce(listed_scale, if(listed_type = 'integer', 0, -1))"],
      [isHop ? chosen("FormatMask", "Mask") : undefined, "listed_mask"],
      [chosen("Origin"), "to_text(null)"],
      [textIf(node, "outputRowcount", "rowcountField"), "listed_rows"],
    ],
  );
};

export default { GetTableNames, StepMetastructure, TransformMetaStructure: StepMetastructure } satisfies Mappings;
