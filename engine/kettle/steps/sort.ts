import type { Mappings, StepMapping } from "../mapping/mapping.ts";

const strengths = ["letters", "accents"];

const sort =
  (merges: boolean): StepMapping =>
  (node, context) => {
    const fields = node.all("fields/field");
    if (fields.length === 0) return { type: "dummy", settings: {} };
    if (fields.some((field) => field.flag("collator_enabled")))
      context.differs("It sorts by the rules of English, whatever the machine's language");
    const by = fields.map((field) => ({
      field: field.text("name"),
      descending: !field.flag("ascending"),
      ignoreCase: !field.flag("case_sensitive", true),
      alphabetical: field.flag("collator_enabled")
        ? (strengths[field.number("collator_strength") ?? 0] ?? "case")
        : undefined,
    }));
    return { type: "sort", settings: { by, unique: node.flag("unique_rows"), caseAsBefore: merges } };
  };

export default { SortRows: sort(false), SortedMerge: sort(true) } satisfies Mappings;
