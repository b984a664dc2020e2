import { quoted } from "../../../base/secrets.ts";
import { basename } from "node:path";
import { dialectOf, withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { cutAtParameters, splitScript, trimStatement } from "../../../connectors/databases/drivers/sql-text.ts";
import { withoutStop, SettingError } from "../../../base/errors.ts";
import { encodingSetting } from "../../../connectors/files/encoding.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { readText } from "../../common/files/read-text.ts";
import { scriptWrites } from "../../../connectors/databases/sessions/table-writes.ts";
import { takeTurns } from "../../../connectors/databases/sessions/turns.ts";
import { counted } from "../../../../shared/run-words.ts";
import { changesOfStatement } from "../../../connectors/databases/sessions/statement-changes.ts";
import { runUserStatement } from "../../../connectors/databases/sessions/user-statements.ts";
import { UnknownCommitError } from "../../../connectors/databases/connections/database-error.ts";
import type { Database } from "../../../connectors/databases/connections/database.ts";
import { describeChanges } from "../../../sdk/environment/commits.ts";

/** What a script leaves behind when it fails after this many statements. */
function whatStays({ keptByStatements, inTransaction, hasUncommitted }: Database, done: number): string {
  const kept = describeChanges([...keptByStatements].map((what) => ({ what })));
  if (!inTransaction && !hasUncommitted) return done === 0 ? "" : ". Those before it stay committed";
  if (kept) return `. Already committed, and kept: ${kept}`;
  return done === 0 ? "" : ". The transaction was undone";
}

const advanced = true;

const sql = "CREATE TABLE loads (day TEXT PRIMARY KEY)";

export default defineEntry({
  label: "SQL",
  icon: "database-zap",
  help: "Runs SQL statements, one after another. Each is committed by itself, unless you ask for one transaction.",
  keywords: ["script", "execute", "ddl", "database"],
  settings: setting.object({
    connection: setting.connection(),
    sql: setting.sql("SQL", { verbatim: true, placeholder: "DELETE FROM staging;" }).optional(),
    file: setting.file("Or a file of SQL").optional(),
    parameters: setting
      .list("Values for ?", setting.text("Value"), {
        description: "In their order. A value, or a variable here, can never become SQL.",
      })
      .default([]),
    transaction: setting
      .flag("All in one transaction", {
        description: "If a statement fails, the earlier ones are undone, as far as the database can.",
      })
      .default(false),
    expand: setting
      .flag("Replace variables in the SQL", {
        advanced,
        description: "Turn it off if `${…}` in the text is meant for the database.",
      })
      .default(true),
    oneStatement: setting
      .flag("Send it as one statement", { advanced, description: "The text is not split at semicolons." })
      .default(false),
    encoding: encodingSetting,
  }),
  check(given, environment) {
    if (!given.sql === !given.file) throw new SettingError("sql", "Give either SQL or a file of it");
    dialectOf(given.connection, environment);
  },
  caption: (given) => (given.file ? basename(given.file) : (given.sql?.trim().split("\n")[0].slice(0, 40) ?? "")),
  async run(given, { name, environment, signal, figures, log }) {
    const written = given.sql ?? (await readText(given.file!, given.encoding, environment));
    const script = given.expand ? environment.expandSql(written) : written;
    const { syntax } = dialectOf(given.connection, environment);
    const texts = given.oneStatement ? [trimStatement(script, syntax)] : splitScript(script, syntax);
    const values = given.parameters.map((value) => ({ type: "text" as const, value }));
    const counts = texts.map((text) => (values.length > 0 ? cutAtParameters(text, syntax).length - 1 : 0));
    const wanted = counts.reduce((sum, count) => sum + count, 0);
    if (wanted !== values.length)
      throw new Error(`The number of ? in the SQL is ${wanted}, but of values ${values.length}`);
    const emptied = scriptWrites(texts, syntax, given.connection, environment).filter(({ how }) => how === "empties");
    await takeTurns(emptied, { log, signal });
    await withDatabase(given.connection, environment, { signal, accounted: true }, async (database) => {
      if (given.transaction) await database.begin();
      for (const [at, text] of texts.entries()) {
        const what = `statement ${at + 1} of "${name}" in "${given.connection}"`;
        const changes = changesOfStatement(text, what, { syntax, connection: given.connection, environment });
        const execute = () => database.execute({ text, parameters: values.splice(0, counts[at]) });
        const [rows] = await runUserStatement(database, text, changes, execute).catch((error: unknown) => {
          const before = error instanceof UnknownCommitError ? "" : whatStays(database, at);
          throw new Error(`Statement ${at + 1} (${quoted(text, 60)}) failed: ${withoutStop(error)}${before}`, {
            cause: error,
          });
        });
        figures.updated = (figures.updated ?? 0) + rows;
      }
      if (given.transaction) await database.commit();
    });
    log.detailed(`Ran ${counted(texts.length, "statement")}`);
  },
  examples: [
    {
      title: "A variable as a value",
      settings: {
        connection: "db",
        sql: "DELETE FROM loads WHERE day = ?;\nINSERT INTO loads VALUES (?)",
        parameters: ["${DAY}", "${DAY}"],
      },
      variables: { DAY: "New Year's Day" },
      sql,
      queries: { "SELECT * FROM loads": [["New Year's Day"]] },
    },
    {
      title: "A file, all or nothing",
      settings: { connection: "db", file: "load.sql", transaction: true },
      files: { "load.sql": "INSERT INTO loads VALUES ('a');\nINSERT INTO loads VALUES ('a');" },
      sql,
      outcome: "failure",
      logs: "Statement 2",
      queries: { "SELECT * FROM loads": [] },
    },
  ],
});
