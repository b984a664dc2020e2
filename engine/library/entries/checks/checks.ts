import { setImmediate as breathe } from "node:timers/promises";
import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { SettingError } from "../../../base/errors.ts";
import { Checker, planChecks } from "../../../compute/checks/checker.ts";
import type { CheckContext } from "../../../compute/checks/planned-check.ts";
import type { Check } from "../../../compute/checks/settings.ts";
import {
  asShown,
  checksCaption,
  demandSettings,
  kindSetting,
  ofField,
  ofKey,
  ofTwoSources,
  onlyFor,
} from "../../../compute/checks/settings.ts";
import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import type { TableRows } from "../../../connectors/databases/queries/table-rows.ts";
import { tableRows } from "../../../connectors/databases/queries/table-rows.ts";
import { tableSettings } from "../../../connectors/databases/tables/table-settings.ts";
import { MemoryBudget } from "../../../data/memory.ts";
import { SpillFile } from "../../../data/spill-file.ts";
import { BATCH_ROWS } from "../../../runtime/planning/plan-step.ts";
import type { EntryContext, EntryRejects } from "../../../sdk/entry.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { setting } from "../../../sdk/settings.ts";

const advanced = true;
const { level, ...demands } = demandSettings;

const check = setting.object({
  check: kindSetting,
  column: setting.column("Column", ofField).optional(),
  level,
  otherConnection: setting
    .connection("Against the connection", { ...ofTwoSources, placeholder: "The same" })
    .optional(),
  otherTable: setting
    .text("Its table", {
      ...ofTwoSources,
      inline: true,
      description: "The other table or view, which the checked one is compared with.",
    })
    .optional(),
  otherColumn: setting.text("Its column", { ...ofTwoSources, inline: true, placeholder: "Same name" }).optional(),
  ...demands,
  with: setting
    .list("Further columns of the key", setting.column(), {
      advanced,
      ...ofKey,
      description: "For a key that is made of several columns.",
    })
    .default([]),
  otherWith: setting
    .list("Those of the other table", setting.text("Column").min(1), {
      advanced,
      placeholder: "Same names",
      ...onlyFor("relationship"),
    })
    .default([]),
  otherWhere: setting
    .sql("Only its rows where", {
      advanced,
      ...ofTwoSources,
      description: "A condition in SQL that chooses the other table's rows.",
    })
    .optional(),
});

const settings = setting.object({
  ...tableSettings,
  where: setting.sql("Only rows where", { advanced, placeholder: "loaded_on = CURRENT_DATE" }).optional(),
  checks: setting.list("Checks", check, { description: "What must hold for the table's rows." }).min(1),
});

/** A row that offends is kept whole, so only these can do with their own column. */
const measures = new Set(["row-count", "freshness", "total"]);

/** The tables to read, under the names by which the checks refer to them. The one to check is `MAIN`. */
async function describeSources(given: z.output<typeof settings>, entry: EntryContext) {
  const columns = given.checks.every((each) => measures.has(each.check))
    ? given.checks.flatMap(({ column }) => column ?? [])
    : undefined;
  const own = await tableRows({ ...given, columns }, entry);
  const sources = new Map<string, TableRows>([[MAIN, own]]);
  const checks: Check[] = [];
  for (const { column, otherConnection, otherTable, otherColumn = column, otherWhere, ...rest } of given.checks) {
    const planned: Check = { ...rest, field: column && own.nameOf(column), with: rest.with.map(own.nameOf) };
    checks.push(planned);
    if (!otherTable) continue;
    const keys = [otherColumn ?? [], rest.otherWith.length > 0 ? rest.otherWith : rest.with].flat();
    const connection = otherConnection ?? given.connection;
    const other = await tableRows({ connection, table: otherTable, where: otherWhere, columns: keys }, entry);
    const label = `${otherTable}${otherColumn ? `.${otherColumn}` : ""}${otherConnection ? ` in ${connection}` : ""}`;
    const name = sources.has(label) ? `${label} (check ${checks.length})` : label;
    sources.set(name, other);
    const [otherField, ...otherWith] = keys.map(other.nameOf);
    Object.assign(planned, { other: name, otherField, otherWith });
  }
  return { sources, checks };
}

function contextOf(sources: Map<string, TableRows>, { environment, log }: EntryContext): CheckContext {
  const inputs: Record<string, Field[]> = Object.fromEntries(
    Array.from(sources, ([name, { fields }]) => [name, fields]),
  );
  return {
    input: inputs[MAIN],
    inputs,
    environment,
    conventions: environment.conventions,
    field: (name, _setting, port = MAIN) => findField(inputs[port], name),
    warn: (message) => log.warn(String(message)),
  };
}

const sql = `CREATE TABLE customers (id INTEGER); INSERT INTO customers VALUES (1), (2);
CREATE TABLE orders (id INTEGER, customer_id INTEGER); INSERT INTO orders VALUES (1, 1), (2, 2), (3, 7)`;

export default defineEntry({
  label: "Checks",
  icon: "list-checks",
  help: "Tests the rows of a table or view, and warns or fails. It only reads. The results and the offending rows are kept with the run.",
  keywords: ["data quality", "test", "assert", "expectations", "reconcile", "freshness", "unique", "not null"],
  settings,
  caption: ({ table, checks }) => `${table}: ${checksCaption(checks)}`,
  check({ connection, checks }, environment) {
    dialectOf(connection, environment);
    for (const [index, { check: kind, otherConnection, otherTable }] of asShown(check, checks).entries()) {
      if (otherConnection) dialectOf(otherConnection, environment);
      if (!otherTable && ofTwoSources.when!.check.includes(kind))
        throw new SettingError(["checks", index, "otherTable"], "This check needs a second table");
    }
  },
  async run(given, entry) {
    const { sources, checks } = await describeSources({ ...given, checks: asShown(check, given.checks) }, entry);
    const own = sources.get(MAIN)!;
    const spills: SpillFile[] = [];
    const spill = () => spills[spills.push(new SpillFile()) - 1];
    const offenders: EntryRejects[] = [];
    const checker = new Checker(
      planChecks(checks, contextOf(sources, entry)),
      { memory: new MemoryBudget(), spill, batchRows: BATCH_ROWS },
      (rows) => offenders.push({ ...rows, fields: own.fields }),
    );
    async function work(pieces: Iterable<void>): Promise<void> {
      for (const _ of pieces) await breathe(undefined, { signal: entry.signal });
      for (const rows of offenders.splice(0)) await entry.reject(rows, "flagged");
    }
    try {
      for (const [name, source] of sources)
        if (name !== MAIN) await source.read((batch) => checker.gather(batch, name));
      entry.figures.input = await own.read((batch, unread) => work(checker.add(batch, unread)));
      await work(checker.finish());
      checker.judge(entry.log, entry.checked);
    } finally {
      for (const each of spills) each.close();
    }
  },
  examples: [
    {
      title: "A table that passes",
      sql,
      settings: {
        connection: "db",
        table: "orders",
        checks: [
          { check: "unique", column: "id" },
          { check: "row-count", min: "1" },
        ],
      },
      logs: 'The check "id is unique" passed: none of 3 rows offends',
    },
    {
      title: "An order without its customer",
      sql,
      settings: {
        connection: "db",
        table: "orders",
        checks: [{ check: "relationship", column: "customer_id", otherTable: "customers", otherColumn: "id" }],
      },
      outcome: "failure",
      logs: 'The check "customer_id is in customers.id" failed: 1 of 3 rows offends',
    },
  ],
});
