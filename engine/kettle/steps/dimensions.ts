import type { Mappings } from "../mapping/mapping.ts";
import { tableOf, writingOf } from "../mapping/tables.ts";
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const pairOf = (node: XmlNode) => ({ field: node.text("name"), column: node.text("lookup") });

function keysOf(node: XmlNode) {
  const sequence = node.text("sequence");
  // Old files have no method, only a flag and a sequence.
  const implied = sequence ? "sequence" : node.flag("fields/return/use_autoinc") ? "autoinc" : "tablemax";
  const method = node.text("fields/return/creation_method") ?? implied;
  if (/^field$/i.test(method)) throw new Error("Keys that come from a field are not supported");
  return {
    keys: node.all("fields/key").map(pairOf),
    keyColumn: node.text("fields/return/name"),
    keyField: node.text("fields/return/rename"),
    newKeys: { autoinc: "column", sequence: "sequence" }[method] ?? "largest",
    sequence: method === "sequence" ? sequence : undefined,
  };
}

/** By Kettle's code in small letters. Old files say Y for a new version and N for none. */
const changes: Record<string, string> = {
  insert: "version",
  y: "version",
  update: "overwrite",
  n: "overwrite",
  "punch through": "everywhere",
};

const stamps: Record<string, string> = {
  dateinsertedorupdated: "changedColumn",
  dateinserted: "insertedColumn",
  dateupdated: "updatedColumn",
  lastversion: "currentColumn",
};

const starts: Record<string, string> = {
  sysdate: "now",
  trans_start: "now",
  pipeline_start: "now",
  null: "null",
  column_value: "field",
};

function loadOf(node: XmlNode) {
  const fields = node.all("fields/field").map((field) => ({ field, kind: field.text("update")?.toLowerCase() ?? "" }));
  const firstStart = node.flag("use_start_date_alternative")
    ? starts[node.text("start_date_alternative") ?? ""]
    : undefined;
  return {
    ...writingOf(node),
    columns: fields
      .filter(({ kind }) => !stamps[kind])
      .map(({ field, kind }) => ({ ...pairOf(field), onChange: changes[kind] })),
    ...Object.fromEntries(
      fields.filter(({ kind }) => stamps[kind]).map(({ field, kind }) => [stamps[kind], field.text("lookup")]),
    ),
    lateRows: "as-they-come",
    similarKeys: "same",
    firstStart,
    startField: firstStart === "field" ? node.text("start_date_field_name") : undefined,
    firstYear: node.number("min_year"),
    lastYear: node.number("max_year"),
  };
}

const lookUpOf = (node: XmlNode) => ({
  ...tableOf(node),
  mode: "look-up",
  columnTypes: true,
  values: node.all("fields/field").flatMap((field) => {
    const { column, field: name } = pairOf(field);
    return column ? { column, name, type: fieldType(field.text("type", "update")) } : [];
  }),
});

const combinationOf = (node: XmlNode) => ({
  ...writingOf(node),
  ...keysOf(node),
  similarKeys: "same",
  hashColumn: node.flag("crc") ? node.text("crcfield") : undefined,
  removeFields: node.flag("replace"),
  insertedColumn: node.text("last_update_field"),
});

export default {
  DimensionLookup(node, context) {
    if (node.flag("update"))
      context.differs(
        "Late or repeated rows, and values that their columns round, can get fewer versions than in Kettle, and so other keys",
      );
    return {
      type: "dimension",
      settings: {
        ...(node.flag("update") ? loadOf(node) : lookUpOf(node)),
        ...keysOf(node),
        nullKeys: "never",
        dateField: node.text("fields/date/name"),
        versionColumn: node.text("fields/return/version"),
        fromColumn: node.text("fields/date/from"),
        toColumn: node.text("fields/date/to"),
      },
    };
  },
  CombinationLookup: (node) => ({ type: "surrogate-key", settings: combinationOf(node) }),
  /** A plugin: the same step with one connection to read and one to write. */
  ConcurrentSafeCombinationLookup(node, context) {
    const connection = node.text("connectionWrite");
    if (node.text("connectionRead") !== connection) context.differs(`It also looks keys up through ${connection}`);
    if (node.text("fields/return/creation_method") === "none") context.unsupported("It makes no keys");
    if (node.text("fields/return/name"))
      return { type: "surrogate-key", settings: { ...combinationOf(node), connection } };
    context.differs("It names no key column, so it only inserts the combinations that are new");
    node.ignore("fields/return");
    const columns = node.all("fields/key").map(pairOf);
    const keys = columns.map((pair) => ({ ...pair, comparison: "same" }));
    const settings = { ...writingOf(node), connection, keys, columns, onlyInsert: true, similarKeys: "same" };
    return { type: "insert-update", settings };
  },
} satisfies Mappings;
