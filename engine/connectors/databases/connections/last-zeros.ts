import type { Conventions } from "../../../../shared/flow.ts";
import type { Column } from "../../../data/column.ts";
import { throwFailure } from "../../../data/convert.ts";
import { plainDecimalSpeller } from "../../../data/java-text.ts";
import type { Dialect } from "../drivers/dialect.ts";

/** By the rule `decimalZeros: keep`, decimals go as text to the columns that tell `100.50` from `100.5`. */
export function withLastZeros(
  columns: Column[],
  targets: { declared: string }[],
  { conventions, dialect }: { conventions: Conventions; dialect: Dialect },
): Column[] {
  if (conventions.decimalZeros !== "keep") return columns;
  return columns.map((column, at) =>
    column.type === "decimal" && targets[at].declared === dialect.keepsZeros
      ? plainDecimalSpeller({ name: "", type: "decimal" }, conventions)(column, throwFailure)
      : column,
  );
}
