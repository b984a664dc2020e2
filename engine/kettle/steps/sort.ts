import type { Mappings, StepMapping } from "../mapping/mapping.ts";

const sort =
  (merges: boolean): StepMapping =>
  (node, context) => {
    const fields = node.all("fields/field");
    if (fields.length === 0) return { type: "dummy", settings: {} };
    if (fields.some((field) => field.flag("collator_enabled"))) context.unsupported("It sorts by a language's rules");
    const by = fields.map((field) => ({
      field: field.text("name"),
      descending: !field.flag("ascending"),
      ignoreCase: !field.flag("case_sensitive", true),
    }));
    return { type: "sort", settings: { by, unique: node.flag("unique_rows"), caseAsBefore: merges } };
  };

export default { SortRows: sort(false), SortedMerge: sort(true) } satisfies Mappings;
