import { flatMapInTurn } from "../../../base/in-turn.ts";
import { checkSql } from "../../../connectors/databases/connections/catalog.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { columnOf, constantColumn } from "../../../data/column.ts";
import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { Faults, pick, resumableWriting, RowWorker } from "../../../connectors/databases/sessions/row-worker.ts";
import { parametersSetting, sqlCaption } from "../../../connectors/databases/queries/queries.ts";
import { planRowScripts, statementsOf } from "../../../connectors/databases/queries/row-scripts.ts";
import type { Counts } from "../../../connectors/databases/queries/scripts.ts";
import { bearOnCommits, countedKinds, runScripts } from "../../../connectors/databases/queries/scripts.ts";
import { sessionOf } from "../../../connectors/databases/sessions/step-session.ts";
import { commitEachSetting, commitRowsSetting } from "../../../connectors/databases/tables/table-settings.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { scriptWrites } from "../../../connectors/databases/sessions/table-writes.ts";
import { splitScript } from "../../../connectors/databases/drivers/sql-text.ts";
import { changesOfStatement } from "../../../connectors/databases/sessions/statement-changes.ts";

const when = { run: ["each-row"] };
const countField = (what: string) =>
  setting.newField(`Field for rows ${what}`, { advanced: true, when: { run: ["first", "each-row"] } }).optional();

const settings = setting.object({
  connection: setting.connection(),
  run: setting
    .choice(
      "Run it",
      { first: "Once, before all other steps", "each-row": "For each row", last: "Once, after its last row" },
      { description: "What runs before all other steps is committed at once, so that they see it." },
    )
    .default("first"),
  sql: setting.sql("Script", { placeholder: "DELETE FROM staging;" }).optional(),
  parameters: parametersSetting.meta({ when }),
  parametersAre: setting
    .choice(
      "Each ? stands for",
      {
        values: "A value",
        "quoted-text": "The field's text, in quotes if it is a text field",
        sql: "The field's text, as SQL",
      },
      { when, advanced: true, description: "Text that is pasted as SQL can change what the statement does." },
    )
    .default("values"),
  quoteNulls: setting
    .flag("Paste null text as ''", {
      when: { ...when, parametersAre: ["quoted-text"] },
      advanced: true,
      description: "A text field that is null becomes empty quotes, as in Kettle. Otherwise it becomes NULL.",
    })
    .default(false),
  sqlField: setting.field("Take the script from the field", { when, advanced: true }).optional(),
  fieldNamesFile: setting
    .flag("That field names a file", { when, advanced: true, description: "The SQL is then read from that file." })
    .default(false),
  singleStatement: setting
    .flag("Send it as one statement", { advanced: true, description: "The text is not split at semicolons." })
    .default(false),
  commitEach: commitEachSetting,
  commitRows: commitRowsSetting.meta({ when }),
  insertedField: countField("inserted"),
  updatedField: countField("updated"),
  deletedField: countField("deleted"),
  readField: countField("read"),
});

function advising(error: unknown): never {
  if (!/(inside|within) a( multi-statement| user)? transaction/.test(messageOf(error))) throw error;
  throw new Error(`${messageOf(error)}. Turn on Commit each statement`, { cause: error });
}

export default defineStep({
  label: "Execute SQL",
  icon: "square-terminal",
  help: "Runs a script once, or for each row with its fields in place of each ?.",
  keywords: ["database", "script", "ddl", "statement"],
  settings,
  inputs: ({ run }) => [{ name: "main", optional: run === "first" }],
  caption: ({ sql, sqlField }) => sqlCaption(sqlField ?? sql),

  plan(given, context) {
    const { connection, commitEach, sqlField, run: timing } = given;
    if (!given.sql && !(sqlField && timing === "each-row")) throw new SettingError("sql", "Script needs a value");
    const dialect = dialectOf(connection, context.environment);
    const counted = timing === "last" ? [] : countedKinds.filter((kind) => given[`${kind}Field`]);
    const added = counted.map((kind) => ({ name: given[`${kind}Field`]!, type: "integer" as const }));
    const fields = [...context.input, ...added];
    const countsReads = counted.includes("read");
    const addUp = (all: Counts[]) => {
      const sum = (kind: keyof Counts) => all.reduce((rows, counts) => rows + counts[kind], 0);
      return {
        input: sum("read"),
        output: sum("inserted"),
        updated: sum("updated") + sum("deleted"),
        deleted: sum("deleted"),
      };
    };

    const place = { syntax: dialect.syntax, connection, environment: context.environment };
    const changesOf = (statement: string) =>
      changesOfStatement(statement, `the script of "${context.name}" in "${connection}"`, place);

    if (timing === "each-row") {
      const made = splitScript(given.sql ?? "", dialect.syntax).flatMap(changesOf);
      const adds = sqlField !== undefined || made.some(({ effect }) => effect === "adds");
      const again = adds ? { effect: "adds" as const } : undefined;
      const scriptsOf = planRowScripts(given, context, dialect);
      const sqlVaries = sqlField !== undefined || given.parametersAre !== "values";
      const changes = `rows of "${context.name}"`;
      return {
        kind: "sink",
        ...resumableWriting(given, context, again && { ...again, what: `${changes} in "${connection}"` }),
        fields,
        copies: true,
        paced: true,
        destination: { connection, adds },
        async open(run) {
          const worker = await RowWorker.open({ ...given, sqlVaries, changes, again }, context, run);
          await worker.session.use((database) => checkSql(database, given.sql ?? ""));
          // A refused batch is tried again in parts, which would repeat whatever it had committed.
          const mayCommit = sqlField
            ? dialect.transactions.callsCommit
            : await worker.session.use((database) => bearOnCommits(database, statementsOf(given.sql!, given, dialect)));
          if (mayCommit && run.isResumable)
            throw new Error("Its SQL may commit by itself, which a resumable load cannot allow");
          if (mayCommit) worker.mostRows = 1;
          return {
            process(batch, reject) {
              const faults = new Faults();
              const scriptOf = scriptsOf(batch, faults.add);
              return worker.process(batch, reject, faults, async (rows, database) => {
                const scripts = await flatMapInTurn([...rows], async (row) => [await scriptOf(row)]);
                const all = await runScripts(database, scripts, countsReads, () => worker.changes);
                const columns = counted.map((kind) =>
                  columnOf(
                    "integer",
                    all.map((counts) => counts[kind]),
                  ),
                );
                return { ...addUp(all), batch: pick(batch, rows).append(columns) };
              });
            },
          };
        },
      };
    }

    async function runOnce(run: StepRun): Promise<Counts> {
      const session = await sessionOf(connection, context, run);
      run.output(session);
      const script = statementsOf(given.sql!, given, dialect);
      await session.use((database) => checkSql(database, given.sql!));
      const all = await session[commitEach ? "use" : "change"]((database) =>
        runScripts(database, [script], countsReads, changesOf).catch(commitEach ? undefined : advising),
      );
      session.note(`script of "${context.name}"`, 1, commitEach);
      if (timing === "first") await session.commit();
      for (const [counter, rows] of Object.entries(addUp(all))) run.count(counter as "input", rows);
      return all[0];
    }

    return {
      kind: context.inputs.main ? "sink" : "source",
      fields,
      actsAtOnce: false,
      effects: true,
      writes: scriptWrites(splitScript(given.sql!, dialect.syntax), dialect.syntax, connection, context.environment),
      ...(timing === "first" && { opens: /\b(CREATE|ALTER|RENAME)\b/i.test(given.sql!) ? "before-planning" : "first" }),
      whyNoRetry: "runs its script once for a whole run",
      whyNoResume: "would run its script again in each attempt. Run it as an SQL entry of a job",
      async open(run) {
        if (timing === "last") return { process: (batch) => batch, finish: () => runOnce(run).then(() => {}) };
        const counts = await runOnce(run);
        const process = (batch: Batch) =>
          batch.append(counted.map((kind) => constantColumn("integer", counts[kind], batch.length)));
        return context.inputs.main
          ? { process }
          : { read: () => process(Batch.of([], originRange(run.source() + 1, 1))) };
      },
    };
  },

  examples: [
    {
      title: "Run a statement for each row",
      sql: "CREATE TABLE stock (sku TEXT, count INTEGER); INSERT INTO stock VALUES ('a', 10)",
      settings: {
        connection: "db",
        run: "each-row",
        sql: "UPDATE stock SET count = count - ? WHERE sku = ?",
        parameters: ["sold", "sku"],
        updatedField: "updated",
      },
      input: {
        fields: { sku: "text", sold: "integer" },
        rows: [
          ["a", 3],
          ["b", 1],
          ["a", 2],
        ],
      },
      output: {
        fields: { sku: "text", sold: "integer", updated: "integer" },
        rows: [
          ["a", 3, 1],
          ["b", 1, 0],
          ["a", 2, 1],
        ],
      },
      queries: { "SELECT * FROM stock": [["a", 5]] },
    },
    {
      title: "Paste null text as empty quotes",
      sql: "CREATE TABLE invoices (code TEXT)",
      settings: {
        connection: "db",
        run: "each-row",
        sql: "INSERT INTO invoices VALUES ('INV-' || ?)",
        parameters: ["region"],
        parametersAre: "quoted-text",
        quoteNulls: true,
      },
      input: { fields: { region: "text" }, rows: [["north"], [null]] },
      output: { fields: { region: "text" }, rows: [["north"], [null]] },
      queries: { "SELECT * FROM invoices": [["INV-north"], ["INV-"]] },
    },
  ],
});
