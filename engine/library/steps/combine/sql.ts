import type { Field } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { Batch } from "../../../data/batch.ts";
import { codeReader, codeTexts, isCode, rejectMergingCodes } from "../../../data/codes.ts";
import { converter, throwFailure } from "../../../data/convert.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import type { Codes } from "../../../connectors/formats/duckdb/code-columns.ts";
import { codesIn, longNumbersIn, sortAsNumbers } from "../../../connectors/formats/duckdb/code-columns.ts";
import { withNearestFloats } from "../../../connectors/formats/duckdb/nearest-floats.ts";
import { namesIn, summarises } from "../../../connectors/formats/duckdb/query-tree.ts";
import { describeQuery, readResult } from "../../../connectors/formats/duckdb/results.ts";
import type { Session } from "../../../connectors/formats/duckdb/session.ts";
import { openSession, sqlName, sqlText, withSession } from "../../../connectors/formats/duckdb/session.ts";
import type { StagedRows } from "../../../connectors/formats/duckdb/staged-rows.ts";
import { stagedColumns, stagedRows } from "../../../connectors/formats/duckdb/staged-rows.ts";
import type { Reject } from "../../../data/value.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";
import { wholeGroupsSetting } from "../../../compute/rows/key-fields.ts";

const RESULT = sqlName("samovar result");

/** DuckDB knows zones by name alone. Those for whole hours are named with the opposite sign. */
function zoneForSql(zone: string): string {
  if (zone === "local") return new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return zone.replace(/^([+-])(\d\d):?00$/, (_, sign, hours) => `Etc/GMT${sign === "+" ? "-" : "+"}${Number(hours)}`);
}

async function load(session: Session, tables: Map<string, StagedRows>): Promise<void> {
  for (const [name, rows] of tables) {
    await session.run(`CREATE OR REPLACE TABLE ${sqlName(name)} AS ${rows.query()}`);
    rows.remove();
  }
}

/** Shuts the database off from files, the network and changes of settings. */
const seal = (session: Session, zone: string) =>
  session.run(`SET TimeZone = ${sqlText(zone)}; SET enable_external_access = false; SET lock_configuration = true`);

const roleOf = (field: Field, codes: Codes) => (isCode(field) ? codes.get(field.name.toLowerCase()) : undefined);

/** How the query uses a field that goes in as text. */
const codeOf = (field: Field, codes: Codes) => (roleOf(field, codes)?.isNumber ? undefined : roleOf(field, codes));

const stagedFields = (fields: Field[], codes: Codes) =>
  fields.map((field): Field => (codeOf(field, codes) ? { name: field.name, type: "text" } : field));

/** Only the fields that a query names go into DuckDB. A table needs at least one. */
function placesNamed(fields: Field[], named: string[] | undefined): number[] {
  const places = [...fields.keys()].filter((at) => named?.includes(fields[at].name.toLowerCase()) ?? true);
  return places.length > 0 ? places : [0];
}

async function fieldsOfQuery(session: Session, sql: string): Promise<Field[]> {
  const { StatementType } = await import("@duckdb/node-api");
  try {
    await session.attend(async (connection) => {
      const statements = await connection.extractStatements(sql);
      if (statements.count === 1 && (await statements.prepare(0)).statementType === StatementType.SELECT) return;
      throw new Error("Write one SELECT. Use WITH for its parts, and give a PIVOT its values with IN");
    });
    return (await describeQuery(session, sql)).map(({ field }) => field);
  } catch (error) {
    throw new SettingError("sql", messageOf(error));
  }
}

export default defineStep({
  label: "SQL",
  icon: "database-zap",
  help: "Queries the incoming rows as tables, in DuckDB's SQL. It needs no connection, and the query can reach no file or server.",
  keywords: ["duckdb", "query", "select", "join", "window"],
  settings: setting.object({
    sql: setting.sql("Query", { placeholder: "SELECT * FROM input" }),
    mainTable: setting
      .text("Table for the main input", { description: "The name by which the query reads those rows." })
      .min(1)
      .default("input"),
    tables: setting
      .list(
        "More tables",
        setting.object({
          name: setting.text("Table", { description: "The name by which the query reads this input's rows." }).min(1),
        }),
        {
          description: "Each becomes an input of the step.",
        },
      )
      .default([]),
    wholeGroups: wholeGroupsSetting,
  }),
  inputs: ({ tables }) => [{ name: MAIN, optional: true }, ...tables.map(({ name }) => ({ name }))],
  caption: ({ sql }) => sql.trim().replace(/\s+/g, " ").slice(0, 40),

  async plan({ sql, mainTable, tables, wholeGroups }, context) {
    const { conventions, inputs } = context;
    const taken = new Set([MAIN, mainTable.toLowerCase()]);
    const twice = tables.findIndex(({ name }) => taken.size === taken.add(name.toLowerCase()).size);
    if (twice >= 0) throw new SettingError(["tables", twice, "name"], `The name ${tables[twice].name} is taken`);
    const tableOf = (port: string) => (port === MAIN ? mainTable : port);
    const bare = Object.keys(inputs).find((port) => inputs[port].length === 0);
    if (bare) throw new SettingError("tables", `The rows of ${tableOf(bare)} have no fields, and a table needs one`);
    const stage = (session: Session, codes: Codes, fields = inputs) =>
      new Map(
        Object.entries(fields).map(([port, own]) => [tableOf(port), stagedRows(stagedFields(own, codes), session)]),
      );
    const zone = zoneForSql(conventions.zone);
    const { planned, codeList, ordered, named, hasTotals } = await context.ask(() =>
      withSession(async (session) => {
        await load(session, stage(session, new Map()));
        await seal(session, zone);
        const given = await fieldsOfQuery(session, sql);
        const { names, ordered } = await longNumbersIn(session, sql, Object.values(inputs).flat());
        const asNumbers = given.map((field) =>
          field.type === "text" && names.includes(field.name.toLowerCase()) ? { ...field, mayBeNumber: true } : field,
        );
        const facts = {
          hasTotals: await summarises(session, sql),
          ordered,
          named: await namesIn(session, sql, Object.keys(inputs).map(tableOf)),
        };
        const found = await codesIn(session, sql, Object.values(inputs).flat());
        if (found.size === 0) return { planned: asNumbers, codeList: [], ...facts };
        await load(session, stage(session, found));
        const asTexts = await fieldsOfQuery(session, sql).catch(() => undefined);
        if (!asTexts) {
          for (const use of found.values()) use.isNumber = true;
          return { planned: asNumbers, codeList: [...found], ...facts };
        }
        const marked = asNumbers.map((field, at) =>
          field.type === "decimal" && asTexts[at].type === "text" ? { ...field, mayBeCode: true } : field,
        );
        return { planned: marked, codeList: [...found], ...facts };
      }),
    );
    const codes: Codes = new Map(codeList);
    const placesOf = (port: string) => placesNamed(inputs[port], named);
    const used = Object.fromEntries(
      Object.entries(inputs).map(([port, own]) => [port, placesOf(port).map((at) => own[at])]),
    );
    const sorted = Object.entries(used).flatMap(([port, own]) =>
      own
        .filter((field) =>
          field.mayBeNumber ? ordered.includes(field.name.toLowerCase()) : codeOf(field, codes)?.sorted,
        )
        .map(({ name }): [string, string] => [tableOf(port), name]),
    );
    function prepare(all: Batch, port: string, reject: Reject) {
      const own = used[port];
      const batch = all.with(placesOf(port));
      for (const [at, field] of own.entries())
        if (roleOf(field, codes)?.isNumber) rejectMergingCodes(field, batch.column(at), reject);
      const columns = batch.columns.map((column, at) => (codeOf(own[at], codes) ? codeTexts(column) : column));
      return stagedColumns(columns, stagedFields(own, codes), reject);
    }
    const columns = planned.map(({ name }) => name);
    return {
      kind: inputs[MAIN] ? "gathering" : "source",
      rows: "replaces",
      fields: planned,
      // Any column may be a total, and any that is named as it came may be what the rows are grouped by.
      totals: hasTotals && !wholeGroups ? { by: columns, fields: columns } : undefined,
      ...(inputs[MAIN] && {
        preparedOnly: true,
        prepare: (batch: Batch, reject: Reject) => prepare(batch, MAIN, reject),
      }),
      async open(run) {
        const session = await openSession(run);
        const staged = stage(session, codes, used);
        async function* query(): AsyncGenerator<Batch> {
          await load(session, staged);
          await sortAsNumbers(session, sorted);
          // On several threads, DuckDB gives groups, ties and sums of floats differently from run to run.
          await session.run("SET threads = 1");
          await seal(session, zone);
          const decimals = [...staged.values()].flatMap((rows) => rows.decimalSizes());
          await session.run(`CREATE TABLE ${RESULT} AS ${await withNearestFloats(session, sql, decimals)}`);
          const columns = await describeQuery(session, `FROM ${RESULT}`);
          const converters = columns.map(({ field }, index) =>
            isCode(planned[index]) ? codeReader(planned[index]) : converter(field, planned[index], conventions),
          );
          const base = run.source({ label: "the query's result", unit: "row" });
          for await (const { batch, failures } of readResult(session, columns, RESULT)) {
            const rows = Batch.of(
              batch.columns,
              batch.origins.map((number) => base + number),
            );
            const reject = run.rejecter(rows);
            for (const [row, failure] of failures) reject(row, failure);
            yield rows.with(converters.map((convert, index) => convert(rows.column(index), reject)));
          }
        }
        return {
          gather: (batch, port) => staged.get(port)!.add(batch.with(prepare(batch, port, throwFailure))),
          process: (batch, _reject, prepared) => staged.get(mainTable)!.add(batch.with(prepared)),
          [inputs[MAIN] ? "finish" : "read"]: query,
          close: () => session.close(),
        };
      },
    };
  },

  examples: [
    {
      title: "Totals of a join",
      settings: {
        sql: "SELECT name, sum(amount) AS total FROM input JOIN shops USING (shop) GROUP BY name ORDER BY total DESC",
        tables: [{ name: "shops" }],
      },
      input: {
        fields: { shop: "integer", amount: "decimal" },
        rows: [
          [1, "0.1"],
          [2, "5"],
          [1, "0.25"],
        ],
      },
      sideInputs: {
        shops: {
          fields: { shop: "integer", name: "text" },
          rows: [
            [1, "north"],
            [2, "south"],
          ],
        },
      },
      output: {
        fields: { name: "text", total: "decimal" },
        rows: [
          ["south", "5"],
          ["north", "0.35"],
        ],
      },
    },
  ],
});
