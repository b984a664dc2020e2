import { quoteField } from "../../compute/expression/references.ts";
import { call } from "../expressions/code.ts";
import { formulaStep, named, replaced } from "../expressions/formulas.ts";
import type { Mappings } from "../mapping/mapping.ts";
import { fieldType } from "../mapping/values.ts";

export default {
  Coalesce(node, context) {
    if (!node.flag("empty_is_null")) context.differs("Empty text counts as null here too");
    const results = named(node).map(({ name, item }) => {
      const inputs = (item.text("input") ?? "").split(",").flatMap((input) => input.trim() || []);
      return { name, inputs, type: fieldType(item.text("type")), removes: item.flag("remove") };
    });
    const formulas = results.map(({ name, inputs, type }) =>
      replaced(name, call("coalesce", ...inputs.map(quoteField), "null"), { type }),
    );
    const removed = new Set(results.flatMap(({ inputs, removes }) => (removes ? inputs : [])));
    for (const { name } of results) removed.delete(name);
    return formulaStep(formulas, { remove: [...removed] });
  },
} satisfies Mappings;
