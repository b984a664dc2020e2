import { columnNamed } from "../databases/connections/catalog.ts";
import type { Pair } from "./constraints.ts";
import { tryToDefine } from "./constraints.ts";
import { defaultOf } from "./definitions.ts";
import type { Ends } from "./source-table.ts";
import { readColumnRules } from "./structure.ts";

/** Gives a copy the defaults and `NOT NULL` that its source has gained, or notes them. Its rows must be up to date. */
export async function followRules(ends: Ends, { source, copy }: Pair, mayAlter: boolean): Promise<void> {
  const { target } = ends;
  const { refuseNulls, setDefault } = target.dialect.replication!;
  const rules = await readColumnRules(target, copy);
  async function carry(what: string, statement: string | undefined): Promise<void> {
    if (!mayAlter || !statement) return void source.notCarried.add(what);
    const refusal = await tryToDefine(target, statement);
    if (refusal) source.notCarried.add(`${what} (${refusal})`);
  }
  for (const column of source.columns) {
    const { name } = column.field;
    const own = columnNamed(copy, name);
    const has = rules.get(own.name)!;
    if (has.kind) continue;
    if (column.required && !has.required && !source.key.includes(column))
      await carry(`the NOT NULL of ${name}`, refuseNulls?.(copy.quoted, own));
    const wanted = column.kind === "" && defaultOf(ends, column, own.declared);
    if (wanted && wanted !== defaultOf({ source: target, target }, { ...column, usual: has.usual }, own.declared))
      await carry(`the default of ${name}, ${column.usual}`, setDefault?.(copy.quoted, own.quoted, wanted));
  }
}
