import { basename } from "node:path";
import { Batch, originRange } from "../../../data/batch.ts";
import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { cursorSetting, planCursor } from "../../../connectors/databases/cursors/plan-cursor.ts";
import type { Parameter, Sql } from "../../../connectors/databases/drivers/driver.ts";
import {
  parameterRows,
  parametersSetting,
  planQuery,
  readingRemedies,
  resultSettings,
} from "../../../connectors/databases/queries/queries.ts";
import { sqlCaption, withinLimit } from "../../../connectors/databases/queries/queries.ts";
import { KeyedRead, keySetting, planKey } from "../../../connectors/databases/queries/keyed-read.ts";
import { readerOf } from "../../../connectors/databases/sessions/step-session.ts";
import { BatchStore } from "../../../data/batch-store.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { readText } from "../../common/files/read-text.ts";
import { SettingError } from "../../../base/errors.ts";
import { defineStep } from "../../../sdk/step.ts";

async function queryOf({ sql, sqlFile }: { sql?: string; sqlFile?: string }, context: PlanContext) {
  const { environment } = context;
  if (!sql === !sqlFile) throw new SettingError("sql", "Give either a query or a file with one");
  if (sql) return { sql };
  const inFile = await context.ask(() => readText(sqlFile!, "utf-8", environment));
  return { sql: environment.expandSql(inFile), inFile };
}

function whyNoResume(isSource: boolean, key: number[], limit: number): string | undefined {
  if (!isSource) return "runs its query for rows that arrive. Use Database join for that";
  if (limit < Infinity) return "has a limit on its rows";
  return key.length > 0 ? undefined : 'has no key to go on from. Name its columns under "Key to resume by" (key)';
}

export default defineStep({
  label: "Table input",
  icon: "database",
  help: "Streams the rows of a query. If rows arrive, their fields fill each ? in it.",
  keywords: ["select", "query", "sql", "database", "extract", "cursor", "incremental", "watermark", "delta"],
  settings: setting.object({
    connection: setting.connection(),
    sql: setting.sql("Query", { placeholder: "SELECT * FROM orders", offersTables: true }).optional(),
    sqlFile: setting.file("Or a file with the query", { advanced: true }).optional(),
    parameters: parametersSetting,
    run: setting
      .choice("If rows arrive, run it", { "each-row": "For each row", once: "Once, with the values of all rows" })
      .default("each-row"),
    cursor: cursorSetting,
    key: keySetting,
    ...resultSettings,
  }),
  inputs: [{ name: "main", optional: true }],
  caption: ({ sql = "", sqlFile }) =>
    sqlFile ? basename(sqlFile) : sqlCaption(/\bfrom\s+([^\s(),;]+)/i.exec(sql)?.[1].replaceAll(/["`[\]]/g, "") ?? sql),
  remedies: readingRemedies,

  async plan(settings, context) {
    const { connection, limit = Infinity } = settings;
    const { environment, batchRows } = context;
    const { sql, inFile } = await queryOf(settings, context);
    const dialect = dialectOf(connection, environment);
    const { text, count, parameters, codes, fields, retyped } = await planQuery({ ...settings, sql }, context, {
      allRows: settings.run === "once",
      dropsLengths: dialect.textHasNoLengthInKettle,
    });
    const cursor = planCursor(settings.cursor, { ...settings, text, inFile, fields, retyped }, context);
    const isSource = !context.inputs.main;
    const forEachRow = !isSource && settings.run === "each-row";
    const { locksWholeFile } = dialect;
    if (cursor && settings.key.length > 0)
      throw new SettingError("key", "A query with a cursor resumes by that cursor");
    const key = isSource && !cursor ? await planKey(settings, { text, fields }, context) : [];
    return {
      givesMarkers: true,
      whyNoResume: cursor ? cursor.whyNoResume : whyNoResume(isSource, key, limit),
      readsServer: !locksWholeFile,
      kind: isSource ? "source" : "ordered",
      position: cursor?.position,
      fields,
      rejectedFields: fields,
      lacksRetry: true,
      rows: "replaces",
      async open(run) {
        const { database, session } = await readerOf(connection, context, run, isSource && limit === Infinity);
        const close = () => (session ? undefined : database.close());
        const through = (all: AsyncGenerator<Batch>) =>
          session?.read(all, new BatchStore(run.memory, run.spill())) ?? all;
        if (cursor && run.position) return { read: () => cursor.read(database, through, run), close };
        if (run.start) {
          const keyed = new KeyedRead({ text, retyped, types: settings.types }, fields, key, run.start, database);
          return {
            async *read() {
              await (session?.use(() => keyed.check(run.log)) ?? keyed.check(run.log));
              yield* keyed.read(run, context, through);
            },
            close,
          };
        }
        let origin = run.source() + 1;

        async function* batches(statements: Sql[]): AsyncGenerator<Batch> {
          const wanted = withinLimit(limit);
          let seen = 0;
          for await (const rows of database.query(statements, fields, { batchRows })) {
            const all = Batch.of(rows.columns, originRange(origin, rows.length));
            const isWanted = limit === Infinity ? undefined : Array.from(rows.statements, wanted);
            const kept = isWanted ? all.filter((row) => isWanted[row]) : all;
            const reject = run.rejecter(all);
            for (const [row, failure] of rows.failures) if (isWanted?.[row] !== false) reject(row, failure);
            origin += rows.length;
            run.count("input", kept.length);
            yield kept;
            if (!forEachRow && (seen += rows.length) >= limit) return;
          }
        }
        const read = (statements: Sql[]) => through(batches(statements));

        const gathered: Parameter[] = [];
        return {
          process(batch) {
            const valuesOf = parameterRows(batch, parameters, context, connection, codes);
            const all = Array.from({ length: batch.length }, (_, row) => valuesOf(row));
            if (forEachRow) return read(all.map((values) => ({ text, parameters: values, retyped })));
            if (gathered.push(...all.flat().slice(0, count + 1)) <= count) return undefined;
            throw new Error(`More values arrive than the query has ? for (${count}). Run it for each row instead`);
          },
          [isSource ? "read" : "finish"]() {
            const lacksValues = count > 0 && gathered.length === 0;
            return forEachRow || lacksValues ? undefined : read([{ text, parameters: gathered, retyped }]);
          },
          close,
        };
      },
    };
  },

  examples: [
    {
      title: "Read a table",
      sql: "CREATE TABLE orders (id INTEGER, day DATE); INSERT INTO orders VALUES (1, '2024-02-29'), (2, NULL)",
      settings: { connection: "db", sql: "SELECT * FROM orders" },
      output: {
        fields: { id: "integer", day: "date" },
        rows: [
          [1, "2024-02-29"],
          [2, null],
        ],
      },
    },
    {
      title: "Read only what is new",
      sql: "CREATE TABLE orders (id INTEGER, updated_at DATETIME); INSERT INTO orders VALUES (1, '2024-03-01 10:00')",
      settings: { connection: "db", sql: "SELECT * FROM orders", cursor: { column: "updated_at", key: ["id"] } },
      output: { fields: { id: "integer", updated_at: "datetime" }, rows: [[1, "2024-03-01T10:00:00"]] },
    },
    {
      title: "Query for each incoming row",
      sql: "CREATE TABLE orders (id INTEGER, who TEXT); INSERT INTO orders VALUES (1, 'Ana'), (2, 'Bo'), (3, 'Ana')",
      settings: { connection: "db", sql: "SELECT id FROM orders WHERE who = ? ORDER BY id" },
      input: { fields: { name: "text" }, rows: [["Bo"], ["Ana"]] },
      output: { fields: { id: "integer" }, rows: [[2], [1], [3]] },
    },
  ],
});
