import type { AggregateName } from "../../compute/rows/aggregates/functions.ts";
import { aggregateFunctions } from "../../compute/rows/aggregates/functions.ts";
import { quoteField } from "../../compute/expression/references.ts";
import { call } from "../expressions/code.ts";
import { formulaStep, replaced } from "../expressions/formulas.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { fieldType, numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const functions: Record<string, AggregateName | undefined> = {
  SUM: "sum",
  AVERAGE: "average",
  MEDIAN: "median",
  PERCENTILE: "percentile-exclusive",
  PERCENTILE_NEAREST_RANK: "percentile-nearest",
  MIN: "minimum",
  MAX: "maximum",
  COUNT_ALL: "count",
  COUNT_ANY: "count-rows",
  COUNT_DISTINCT: "count-distinct",
  CONCAT_COMMA: "concatenate",
  CONCAT_STRING: "concatenate",
  CONCAT_STRING_CRLF: "concatenate",
  FIRST: "first",
  LAST: "last",
  FIRST_INCL_NULL: "first-or-null",
  LAST_INCL_NULL: "last-or-null",
  CUM_SUM: "running-sum",
  CUM_AVG: "running-average",
  MOVING_AVG: "moving-average",
  STD_DEV: "deviation",
  STD_DEV_SAMPLE: "sample-deviation",
};

const namesAt = (node: XmlNode, path: string) => node.all(path).flatMap((field) => field.text("name") ?? []);

type Grouping = "sorted" | "all rows" | "memory";

/** What is left of the values' mask and length depends on the step. */
function formatOf(type: string, grouping: Grouping): string | undefined {
  if (grouping === "all rows") return "mask";
  if (grouping === "memory" && /^(SUM|AVERAGE)$/.test(type)) return "length";
  const dropping = grouping === "memory" ? /^(STD_DEV|MEDIAN|PERCENTILE)/ : /^(SUM|AVERAGE|STD_DEV|MEDIAN|PERCENTILE)/;
  return dropping.test(type) ? "none" : undefined;
}

function aggregateOf(field: XmlNode, grouping: Grouping, context: MappingContext) {
  const type = field.text("type")?.trim().toUpperCase() ?? "";
  const chosen = functions[type];
  const name = field.text("aggregate");
  if (!chosen) context.unsupported(`"${name}" is made by the aggregate "${type}"`);
  if (field.text("orderfield") && type === "MOVING_AVG") context.differs(`"${name}" takes the rows as they arrive`);
  return {
    name,
    function: chosen,
    field: chosen === "count-rows" && grouping !== "all rows" ? undefined : field.text("subject"),
    format: formatOf(type, grouping),
    exactCase: chosen === "count-distinct",
    nullIfNone: chosen === "count-distinct" && grouping !== "memory",
    emptyDiffers: (grouping === "memory" ? /^CONCAT/ : /^(FIRST|LAST|MIN|MAX|CONCAT)/).test(type),
    separator:
      type === "CONCAT_STRING" ? (field.text("valuefield") ?? "") : type === "CONCAT_STRING_CRLF" ? "\n" : undefined,
    percent: type.startsWith("PERCENTILE") ? numberOrVariable(field, "valuefield") : undefined,
    size: type === "MOVING_AVG" ? numberOrVariable(field, "valuefield") : undefined,
  };
}

const groupBy =
  (neighbours: boolean): StepMapping =>
  (node, context) => {
    if (context.dialect === "hop" && node.flag("ignore_aggregate")) context.unsupported("It leaves flagged rows out");
    const keepRows = neighbours && node.flag("all_rows");
    const lineField = keepRows && node.flag("add_linenr") && node.text("linenr_fieldname");
    const grouping = keepRows ? "all rows" : neighbours ? "sorted" : "memory";
    const aggregates = node.all("fields/field").map((field) => aggregateOf(field, grouping, context));
    if (!keepRows && aggregates.some((each) => /^(running|moving)/.test(each.function ?? ""))) {
      context.unsupported("It has a running aggregate, but does not include all rows");
    }
    const settings = {
      by: namesAt(node, "group/field"),
      aggregates: lineField ? [...aggregates, { name: lineField, function: "row-number" }] : aggregates,
      keepRows,
      rowWhenEmpty: !keepRows && node.flag("give_back_row"),
      neighbours,
      letterCase: neighbours ? "sorted" : "matters",
      convertToNumbers: aggregates.some(
        (each) => each.function && aggregateFunctions[each.function].takes === "numbers",
      ),
      wholeAverages: aggregates.some((each) => each.function === "average"),
    };
    return { type: "group-by", settings };
  };

const unique =
  (neighbours: boolean): StepMapping =>
  (node, { routesErrors }) => ({
    type: "unique",
    settings: {
      by: node.all("fields/field").map((field) => ({
        field: field.text("name"),
        ignoreCase: neighbours && field.flag("case_insensitive"),
      })),
      duplicates: routesErrors && node.flag("reject_duplicate_row") ? "reject" : "drop",
      countField: node.flag("count_rows") ? node.text("count_field") : undefined,
      message: routesErrors && node.flag("reject_duplicate_row") ? node.text("error_description") : undefined,
      neighbours,
      emptyDiffers: !neighbours,
    },
  });

const lagAndLead: StepMapping = (node) => ({
  type: "window",
  settings: {
    by: namesAt(node, "group/field"),
    values: node.all("fields/field").map((field) => ({
      name: field.text("aggregate"),
      function: field.text("type")?.trim().toUpperCase() === "LAG" ? "previous" : "next",
      field: field.text("subject"),
      rows: numberOrVariable(field, "valuefield"),
    })),
    neighbours: true,
  },
});

function pivotColumn(field: XmlNode, context: MappingContext) {
  const type = field.text("target_aggregation_type")?.trim().toUpperCase() ?? "-";
  const chosen = type === "-" ? "last-or-null" : type === "COUNT_ALL" ? "count-rows" : functions[type];
  if (!chosen) context.unsupported(`It uses the aggregate "${type}"`);
  const [length, scale] = ["target_length", "target_precision"].map((tag) => field.number(tag) ?? -1);
  return {
    name: field.text("target_name"),
    key: field.text("key_value") ?? "",
    field: field.text("field_name"),
    function: chosen,
    separator: chosen === "concatenate" ? "," : undefined,
    type: fieldType(field.text("target_type")),
    mask: field.text("target_format"),
    decimalSymbol: field.text("target_decimal_symbol"),
    groupingSymbol: field.text("target_grouping_symbol"),
    currencySymbol: field.text("target_currency_symbol"),
    length: length < 0 ? undefined : length,
    scale: scale < 0 ? undefined : scale,
  };
}

const pivot: StepMapping = (node, context) => {
  const columns = node.all("fields/field").map((field) => pivotColumn(field, context));
  const settings = {
    by: namesAt(node, "group/field"),
    keyField: node.text("key_field"),
    columns,
    repeats: "last",
    otherKeys: "ignore",
    keepOtherFields: true,
    neighbours: true,
    wholeAverages: columns.some((column) => column.function === "average"),
  };
  // Pivot's counts are always integers.
  const counts = columns.flatMap(({ name, function: chosen, type, mask }) =>
    name && chosen === "count-rows" && type && type !== "integer"
      ? replaced(name, type === "text" ? call("plain_text", quoteField(name)) : quoteField(name), { type, mask })
      : [],
  );
  const step = { type: "pivot", settings };
  return counts.length > 0 ? { before: [step], ...formulaStep(counts) } : step;
};

export default {
  AnalyticQuery: lagAndLead,
  DetectLastRow: (node) => ({
    type: "window",
    settings: { values: [{ name: node.text("resultfieldname"), function: "is-last" }] },
  }),
  Denormaliser: pivot,
  GroupBy: groupBy(true),
  MemoryGroupBy: groupBy(false),
  Unique: unique(true),
  UniqueRowsByHashSet: unique(false),
} satisfies Mappings;
