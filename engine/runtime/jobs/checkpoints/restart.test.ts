import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { readLogging } from "../../../storage/logging/read-settings.ts";
import { logTableSql } from "../../../storage/logging/table.ts";
import { loadFlow } from "../../../app/flows/load-flow.ts";
import { runFlow } from "../../../app/runs/run-flow.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { commandLine } from "../../../testing/run.ts";
import { scratch, writeFiles } from "../../../testing/scratch.ts";
import { canStart, startServer } from "../../../testing/servers.mjs";

const hops = (...chains) =>
  `hops: [${chains.flatMap((chain) => chain.split(" ").flatMap((to, at, names) => (at > 0 ? `{ from: ${names[at - 1]}, to: ${to} }` : []))).join(", ")}]`;

const queryOn = (environment) => async (connection, sql) =>
  (await withDatabase(connection, environment, {}, (database) => database.table(sql))).rows;

async function createLogTables({ flow }, environment) {
  for (const { connection, text } of await logTableSql(readLogging(flow, environment), environment))
    await withDatabase(connection, environment, {}, (database) => database.runScript(text));
}

describe("a job that is killed", () => {
  /** Running it twice would show in its variable. */
  const mark = (name, variable, more = "") =>
    `{ name: ${name}, type: set-variables, variables: [{ name: ${variable}, value: "\${${variable}}${name};", scope: root }]${more} }`;
  const checkpoint = ", checkpoint: true";
  const files = {
    "main.job.yaml": `samovar: 1
parameters: { MAIN: { default: "" }, LEFT: { default: "" }, RIGHT: { default: "" } }
entries:
  - { name: Start, type: start }
  - ${mark("First", "MAIN")}
  - { name: Rows, type: transformation, file: rows.transform.yaml, checkpoint: true }
  - ${mark("Fork", "MAIN", ", parallel: true")}
  - ${mark("L1", "LEFT")}
  - { name: Slow, type: wait, time: 0.02 }
  - ${mark("L2", "LEFT", checkpoint)}
  - ${mark("R1", "RIGHT", checkpoint)}
  - { name: Each, type: job, file: each.job.yaml, forEachRow: true, parameters: [{ name: ID, field: id }, { name: AT, field: at }] }
  - { name: Join, type: join, checkpoint: true }
  - { name: Copy, type: copy-files, fromResult: true, to: out/copied, existing: replace }
  - { name: End, type: write-file, file: out/end.txt, text: "\${MAIN} \${LEFT} \${RIGHT}" }
${hops("Start First Rows Fork L1 Slow L2 Join Copy End", "Fork R1 Each Join")}`,
    "each.job.yaml": `samovar: 1
entries:
  - { name: Start, type: start }
  - ${mark("Inner", "RIGHT")}
  - { name: Write, type: write-file, file: "out/\${ID}.txt", text: "\${AT} \${RIGHT}", addToResult: true, checkpoint: true }
  - ${mark("After", "RIGHT")}
${hops("Start Inner Write After")}`,
    "rows.transform.yaml": `samovar: 1
steps:
  - name: Grid
    type: data-grid
    fields: [{ name: id, type: integer }, { name: at, type: datetime }]
    rows: [["9223372036854775807", "2024-02-29T01:02:03.000004"], [2, "0001-01-01T00:00:00"], [3, "2025-01-01T00:00:00"]]
  - { name: Result, type: rows-to-result }
${hops("Grid Result")}`,
  };

  /** Gives the log of a run that is killed some milliseconds after it has written some lines. */
  async function attempt(folder, [lines, milliseconds] = [Infinity, 0]) {
    const child = spawn(process.execPath, [commandLine, "run", "main.job.yaml", "--log-level", "detailed"], {
      cwd: folder,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const log = [];
    createInterface(child.stderr).on("line", (line) => {
      if (log.push(line.slice(24)) === lines) setTimeout(() => child.kill("SIGKILL"), milliseconds);
    });
    const [status] = await once(child, "close");
    expect(status ?? 0, log.join("\n")).toBe(0);
    return log;
  }

  const written = (folder) =>
    readdirSync(join(folder, "out"), { recursive: true, encoding: "utf8" })
      .filter((name) => name !== "copied")
      .toSorted()
      .map((name) => [name, readFileSync(join(folder, "out", name), "utf8")]);

  test("ends as an undisturbed run does, and repeats no checkpointed entry", { timeout: 180_000 }, async () => {
    const undisturbed = scratch(files);
    const { length } = await attempt(undisturbed);
    const expected = written(undisturbed);
    expect(expected).toContainEqual(["end.txt", `First;Fork; L1;L2; R1;${"Inner;After;".repeat(3)}`]);
    const moment = fc.tuple(fc.integer({ min: 2, max: Math.floor(length / 2) }), fc.nat(4));
    let resumed = 0;
    for (const moments of fc.sample(fc.noBias(fc.array(moment, { minLength: 5, maxLength: 5 })), 5)) {
      const folder = scratch(files);
      const log = [];
      const hasEnded = () => log.some((line) => line.startsWith("End: Succeeded"));
      for (const each of [...moments, undefined]) if (!hasEnded()) log.push(...(await attempt(folder, each)));
      const story = `${JSON.stringify(moments)}\n${log.join("\n")}`;
      expect(written(folder), story).toEqual(expected);
      for (const [name, times] of Object.entries({ Rows: 1, L2: 1, R1: 1, Join: 1, Write: 3 })) {
        const saves = log.flatMap((line, at) =>
          line.startsWith(`${name}: `) && line.endsWith("Checkpoint saved") ? at : [],
        );
        expect(saves.length, story).toBeLessThanOrEqual(times);
        if (saves.length === times) expect(log.slice(saves.at(-1)), story).not.toContain(`${name}: Started`);
      }
      resumed += log.filter((line) => line.includes("Resuming after")).length;
    }
    expect(resumed).toBeGreaterThan(5);
  });

  test("is marked so in the checkpoint log table by the next attempt", async () => {
    const folder = scratch({
      "main.job.yaml": `samovar: 1
connections: { db: { type: sqlite, file: db.sqlite } }
logging: { checkpointTable: { connection: db, table: attempts } }
entries:
  - { name: Start, type: start, checkpoint: true }
  - { name: Gate, type: wait-for-file, file: gate, untilSteady: false }
${hops("Start Gate")}`,
    });
    const loaded = await loadFlow(join(folder, "main.job.yaml"));
    const environment = createEnvironment(loaded);
    await createLogTables(loaded, environment);
    await attempt(folder, [5, 0]);
    writeFiles(folder, { gate: "" });
    await attempt(folder);
    expect(await queryOn(environment)("db", "SELECT ATTEMPT_NR, STATUS, RESUMED_AFTER FROM attempts")).toEqual([
      [1, "killed", null],
      [2, "end", "Start"],
    ]);
  });
});

test.runIf(canStart("postgres"))(
  "a job whose database is stopped under it resumes once that is back",
  { timeout: 120_000 },
  async () => {
    const server = await startServer("postgres");
    onTestFinished(() => server.close());
    const load = `samovar: 1
steps:
  - { name: Rows, type: generate-rows, count: 1000, numberField: id }
  - { name: Load, type: table-output, connection: db, table: orders, createTable: true }
${hops("Rows Load")}`;
    const folder = scratch({
      "samovar.yaml": `samovar: 1
connections:
  db: { type: postgres, host: "\${DB_HOST}", port: "\${DB_PORT}", database: "\${DB_NAME}", user: "\${DB_USER}", password: "\${DB_PASSWORD}" }
  log: { type: sqlite, file: log.sqlite }`,
      "load.transform.yaml": load,
      "main.job.yaml": `samovar: 1
logging:
  jobTable: { connection: log, table: jobs }
  checkpointTable: { connection: log, table: attempts }
entries:
  - { name: Start, type: start }
  - { name: Extract, type: transformation, file: load.transform.yaml, checkpoint: true }
  - name: Sum
    type: sql
    connection: db
    transaction: true
    sql: CREATE TABLE totals AS SELECT COUNT(*) AS orders FROM orders; SELECT pg_sleep(\${SECONDS})
${hops("Start Extract Sum")}`,
    });
    const loaded = await loadFlow(join(folder, "main.job.yaml"));
    const environment = createEnvironment(loaded, { variables: server.variables });
    const query = queryOn(environment);
    await createLogTables(loaded, environment);
    const run = async (SECONDS) => (await runFlow(loaded, { variables: { ...server.variables, SECONDS } })).record;

    const first = run("60");
    await expect
      .poll(() => query("db", "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"), { timeout: 60_000 })
      .toHaveLength(1);
    await server.stop();
    expect(await first).toMatchObject({ state: "failure", error: { step: "Sum" } });
    expect((await run("0")).error.message).toContain('Could not connect to "db"');
    await server.start();
    expect((await run("0")).state).toBe("success");

    expect(await query("db", "SELECT orders FROM totals")).toEqual([[1000]]);
    expect(
      await query(
        "log",
        "SELECT ATTEMPT_NR, STATUS, CHECKPOINT_NAME, FAILED_ENTRY, ID_JOB_RUN = CHANNEL_ID FROM attempts",
      ),
    ).toEqual([
      [1, "failed", "Extract", "Sum", 1],
      [2, "failed", "Extract", "Sum", 0],
      [3, "end", "Extract", null, 0],
    ]);
    expect(await query("log", "SELECT ID_JOB, JOBNAME, STATUS, ERRORS FROM jobs")).toEqual([
      [1, "main", "stop", 1],
      [2, "main", "stop", 1],
      [3, "main", "end", 0],
    ]);
  },
);
