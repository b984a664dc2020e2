import type { Rename } from "../../../../shared/renames.ts";
import { newNameOf } from "../../../../shared/renames.ts";
import { renameInExpression } from "../../../compute/expression/references.ts";
import { USE } from "../../flows/variable-uses.ts";
import { NameMap } from "./name-map.ts";

/** Follows renamings in an expression that is kept outside its flow, as a breakpoint's is. */
export function renameInCondition(condition: string, renames: Rename[]): string {
  for (const { of, names } of renames) {
    const fields = new NameMap(names);
    if (of === "parameters") condition = condition.replaceAll(USE, (name) => newNameOf(name, names));
    else if (of !== "steps") condition = renameInExpression(condition, (field) => fields.newName(field));
  }
  return condition;
}
