import { fieldsUsed } from "../../../compute/expression/references.ts";
import type { Column } from "../columns.ts";
import { find } from "../columns.ts";
import type { Tracer } from "../tracer.ts";

type Optional = string | false | undefined;

/** The names that are set. */
export const given = (...names: Optional[]) => names.filter((name): name is string => Boolean(name));

export const fieldsCalled = (tracer: Tracer, ...names: Optional[]) => given(...names).map((name) => tracer.field(name));

/** The columns that an expression names. */
export const usedIn = (expression: string, columns: Column[]) =>
  fieldsUsed(expression).map((name) => find(columns, name));
