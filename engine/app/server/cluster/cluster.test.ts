import { renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { decodeMessage } from "../../../../shared/codec.ts";
import { existingRepository } from "../../../storage/repositories/open-repository.ts";
import { moveFlow } from "../../flows/rename.ts";
import type { clientOf } from "../../../testing/served.ts";
import { connections, testCluster, transformationOf } from "../../../testing/cluster.ts";
import { startHttp } from "../../../testing/network-servers.mjs";
import { scratch, writeFiles } from "../../../testing/scratch.ts";
import { eventually, jobOf, linesOf, projectOf, served } from "../../../testing/served.ts";
import { canStart, startServer } from "../../../testing/servers.mjs";

const read = { type: "table-input", connection: "db", sql: "SELECT id FROM source" };
const write = (table: string, more = {}) => ({ type: "table-output", connection: "db", table, ...more });
const load = (table: string) => transformationOf({}, read, write(table));
const run = (name: string, more = {}) => ({ type: "transformation", file: `${name}.transform.yaml`, ...more });
const SOURCE = "CREATE TABLE source (id bigint PRIMARY KEY); INSERT INTO source SELECT generate_series(1, 40)";

/** One load of `source`, in ranges of ten. */
const fanOut = (table: string) => ({
  "ranges.transform.yaml": transformationOf(
    {},
    { ...read, sql: "SELECT min(id) AS least, max(id) AS most FROM source" },
    { type: "list-ranges", firstField: "least", lastField: "most", size: 10 },
    { type: "rows-to-result" },
  ),
  "range.transform.yaml": transformationOf(
    { parameters: { FROM: {}, TO: {} } },
    { ...read, sql: "SELECT id FROM source WHERE id >= ${FROM} AND id < ${TO}" },
    write(table),
  ),
  "fan.job.yaml": jobOf(
    {},
    run("ranges"),
    run("range", {
      forEachRow: true,
      atOnce: 4,
      parameters: [
        { name: "FROM", field: "range_start" },
        { name: "TO", field: "range_end" },
      ],
    }),
  ),
});

async function board(server: ReturnType<typeof clientOf>, name: string, ...values: unknown[]) {
  const { status, body } = await server.call(`POST /board/${name}`, values);
  if (status !== 200) throw new Error(body.error);
  return decodeMessage(JSON.stringify(body));
}

describe.skipIf(process.platform === "win32" || !canStart("postgres"))("a cluster", { timeout: 180_000 }, () => {
  let postgres: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => void (postgres = await startServer("postgres")));
  afterAll(() => postgres.close());

  const counts = (table: string) => `SELECT count(*)::int, count(DISTINCT id)::int FROM ${table}`;

  test("loaded files, pauses and past days follow a project from one store to another", async () => {
    const flow = "a.job.yaml";
    const schedules = { drop: { flow, file: "in/*.csv", settleSeconds: 0 }, daily: { flow, cron: "0 0 1 1 *" } };
    const project = scratch({ [flow]: jobOf({}), "samovar.yaml": projectOf({ schedules }), "in/a.csv": "1" });
    const { store } = await testCluster(postgres.address);
    const year = { from: "2024-01-01", to: "2024-01-01" };
    async function nextFile(server: Awaited<ReturnType<typeof served>>) {
      const { runs } = server.core.store;
      const run = await eventually(async () => (await runs.first("WHERE status = 'queued'")) ?? expect.fail());
      await runs.update({ status: "success", held: false, settled: true }, "WHERE id = ?", run.id);
      return run.inputs.variables!.ARRIVED_FILE?.slice(-5);
    }
    const alone = await served(project, { runs: 0 });
    expect(await nextFile(alone)).toBe("a.csv");
    await alone.call("POST /api/schedules/daily/pause");
    await alone.call("POST /api/schedules/daily/backfill", year);
    await expect(served(project, { runs: 0, store })).rejects.toThrow("already serving");
    await alone.close();
    await expect(served(project, { runs: 0, store })).rejects.toThrow("1 run that has not ended");
    const again = await served(project, { runs: 0 });
    await nextFile(again);
    await again.close();

    writeFiles(project, { "in/b.csv": "1" });
    const shared = await served(project, { runs: 0, store });
    expect(await nextFile(shared)).toBe("b.csv");
    expect((await shared.core.scheduler.list()).map(({ paused }) => paused)).toEqual([false, true]);
    expect((await shared.call("POST /api/schedules/daily/backfill", year)).body.error).toContain("no longer kept");
    await shared.close();

    writeFiles(project, { "in/c.csv": "1" });
    await expect(served(project, { runs: 0 })).rejects.toThrow("--previous-store");
    const back = await served(project, { runs: 0, previousStore: store });
    expect(await nextFile(back)).toBe("c.csv");
  });

  test("the runs of a worker that is cut off go on elsewhere or show as killed, and it commits nothing more", async () => {
    const hook = await startHttp((_, response) => response.end());
    const cluster = await testCluster(postgres.address);
    await cluster.sql(`${SOURCE}; CREATE TABLE first (id bigint); CREATE TABLE early (id bigint)`);
    const open = await cluster.gatedTables([25], "plain", "resumed", "second", "late");
    const project = scratch({
      "samovar.yaml": projectOf({ connections, alerts: [{ on: ["killed"], webhook: hook.url }] }),
      ...Object.fromEntries(
        ["plain", "first", "second", "early", "late"].map((table) => [`${table}.transform.yaml`, load(table)]),
      ),
      "resumed.transform.yaml": transformationOf({ resumable: true }, read, write("resumed", { commitRows: 10 })),
      "checkpoint.job.yaml": jobOf({}, run("first", { checkpoint: true }), run("second")),
      "committed.job.yaml": jobOf({}, run("early"), run("late")),
    });
    const [server, lost] = await Promise.all([cluster.server(project), cluster.worker(4, 3)]);
    const flows = ["plain.transform.yaml", "resumed.transform.yaml", "checkpoint.job.yaml", "committed.job.yaml"];
    const ids = await Promise.all(flows.map((flow) => server.start(flow)));
    await eventually(async () => expect(await cluster.waiting()).toBe(4));
    expect(await cluster.sql(counts("resumed"))).toEqual([[20, 20]]);
    const checkpoints = "SELECT 1 FROM samovar.kept_files WHERE path LIKE 'checkpoints/%'";
    await eventually(async () => expect(await cluster.sql(checkpoints)).toHaveLength(1));

    // Its runs' processes go on, and come to their commits.
    lost.child.kill("SIGSTOP");
    await open();
    const other = await cluster.worker(4);
    await eventually(async () => {
      for (const run of await server.list()) expect(run.worker !== lost.name || run.status === "killed").toBe(true);
    });
    expect((await server.call("GET /api/workers")).body).toContainEqual(
      expect.objectContaining({ name: lost.name, state: "silent", capacity: 4 }),
    );
    lost.child.kill("SIGCONT");
    const ends = await Promise.all(ids.map(server.ended));
    lost.child.kill("SIGTERM");
    expect(await lost.exited).toEqual([0, null]);

    expect(ends.map(({ status, error }) => error?.message ?? status)).toEqual([
      ...["success", "success", "success"],
      expect.stringMatching(/died or was cut off.*early/),
    ]);
    for (const table of ["plain", "resumed", "first", "second", "early"])
      expect([table, await cluster.sql(counts(table))]).toEqual([table, [[40, 40]]]);
    expect(await cluster.sql(counts("late"))).toEqual([[0, 0]]);
    const { lines } = (await server.call(`GET /api/runs/${ids[2]}/log`)).body;
    expect(JSON.stringify(lines)).toMatch(/goes on here.*Resuming after the checkpoint/);
    await eventually(async () =>
      expect((await server.call("GET /api/alerts")).body).toMatchObject([{ event: "killed", run: ids[3] }]),
    );
    expect(other.child.exitCode).toBeNull();
  });

  test("what a script has done is not done again elsewhere", async () => {
    const cluster = await testCluster(postgres.address);
    await cluster.sql(`${SOURCE}; CREATE TABLE first (id bigint)`);
    const open = await cluster.gatedTables([25], "gated");
    const note = (word: string) => ({ type: "javascript", script: `appendToFile("done", "${word}\\n"); true;` });
    const scripted = (step: object) =>
      transformationOf({}, read, { type: "javascript", script: "", ...step }, write("gated"));
    const flows = {
      "acts.transform.yaml": scripted({ script: "id;", startScript: note("step").script }),
      "pure.transform.yaml": scripted({ script: 'setVariable("LAST", id);' }),
      "after.job.yaml": jobOf({}, run("first", { checkpoint: true }), note("after"), run("gated")),
      "before.job.yaml": jobOf({}, { ...note("before"), checkpoint: true }, run("gated")),
    };
    const project = scratch({
      "samovar.yaml": projectOf({ connections }),
      "first.transform.yaml": load("first"),
      "gated.transform.yaml": load("gated"),
      ...flows,
    });
    const [server, lost] = await Promise.all([cluster.server(project), cluster.worker(4, 2)]);
    const ids = await Promise.all(Object.keys(flows).map((flow) => server.start(flow)));
    await eventually(async () => expect(await cluster.waiting()).toBe(4));
    lost.child.kill("SIGKILL");
    await Promise.all([lost.exited.then(open), cluster.worker(4)]);
    const ends = await Promise.all(ids.map(server.ended));
    expect(linesOf(project, "done").toSorted()).toEqual(["after", "before", "step"]);
    expect(ends.map(({ status }) => status)).toEqual(["killed", "success", "killed", "success"]);
  });

  test("rows and ranges spread over workers, outlast one that is killed and one that drains, and are removed in time", async () => {
    const cluster = await testCluster(postgres.address);
    await cluster.sql(SOURCE);
    const open = await cluster.gatedTables([5, 15, 25, 35], "spread");
    const replicate = { type: "replicate", from: "db", to: "db", schema: "copy", tables: [{ name: "source" }] };
    const project = scratch({
      "samovar.yaml": projectOf({ connections }),
      ...fanOut("spread"),
      "nothing.transform.yaml": transformationOf({}, { type: "generate-rows" }),
      "inner.job.yaml": jobOf({}, run("nothing")),
      "copy.job.yaml": jobOf(
        {},
        { ...replicate, rangeRows: 10 },
        run("ranges"),
        run("nothing", { forEachRow: true, atOnce: 2, sameWorker: true }),
        { type: "job", file: "inner.job.yaml", forEachRow: true, atOnce: 2, sameWorker: true },
      ),
    });
    const [server, owner] = await Promise.all([cluster.server(project), cluster.worker(1)]);
    const logOf = async (id: string) => JSON.stringify((await server.call(`GET /api/runs/${id}/log`)).body);
    const id = await server.start("fan.job.yaml");
    // One range has the first worker's only place, so the next goes to another.
    await eventually(async () => expect(await cluster.waiting()).toBe(1));
    const doomed = await cluster.worker(1, 3);
    await eventually(async () => expect(await cluster.waiting()).toBe(2));
    doomed.child.kill("SIGKILL");
    owner.child.kill("SIGTERM");
    await eventually(async () =>
      expect((await server.call("GET /api/workers")).body).toContainEqual(
        expect.objectContaining({ state: "draining" }),
      ),
    );
    await open();
    expect(await owner.exited).toEqual([0, null]);
    expect(await server.read(id)).toMatchObject({ status: "success", worker: owner.name });
    expect(await cluster.sql(counts("spread"))).toEqual([[40, 40]]);
    expect(await logOf(id)).toContain(`${doomed.name}, died or was cut off. It goes on elsewhere`);

    await cluster.worker(1);
    const copied = await server.run("copy.job.yaml");
    expect(await logOf(copied.id)).toMatch(/The workers copy 3 ranges at once.*40 inserted, 40 in the copy/);
    expect([copied.status, await logOf(copied.id)]).toEqual([
      "success",
      expect.not.stringContaining("Runs on the worker"),
    ]);
    const [[kept]] = await cluster.sql("SELECT string_agg(encode(content, 'escape'), '') FROM samovar.kept_blocks");
    expect(kept).toContain("40 in the copy");
    expect(kept).not.toContain(postgres.variables.DB_PASSWORD);

    const again = await server.run("copy.job.yaml");
    writeFiles(project, { "samovar.yaml": projectOf({ connections, server: { keepRuns: 1 } }) });
    await cluster.server(project);
    await eventually(async () =>
      expect((await cluster.sql("SELECT DISTINCT owner FROM samovar.kept_files ORDER BY 1")).flat()).toEqual([
        id,
        again.id,
      ]),
    );
  });

  test("rows that a worker sets aside are mended on one server, and retried once through another", async () => {
    const cluster = await testCluster(postgres.address);
    await cluster.sql(`${SOURCE}; CREATE TABLE strict (id bigint CHECK (id <> 7))`);
    const flow = "strict.transform.yaml";
    const project = scratch({
      "samovar.yaml": projectOf({ connections }),
      [flow]: transformationOf({}, read, write("strict", { onError: "set-aside" })),
    });
    const [one, other] = await Promise.all([cluster.server(project), cluster.server(project), cluster.worker(2)]);
    const { id, rejected } = await one.run(flow);
    expect(rejected).toBe(1);
    await board(one, "editRejectedRow", id, 0, 0, "41");
    const retry = () => board(other, "queueRetry", { run: id, step: "S2", after: id }) as Promise<string>;
    const retries = await Promise.all([retry(), retry()].map(async (queued) => other.ended(await queued)));
    expect(retries.map(({ status }) => status).toSorted()).toEqual(["failure", "success"]);
    expect(await cluster.sql("SELECT count(*)::int, max(id)::int FROM strict")).toEqual([[40, 41]]);
    expect(await board(one, "rejectCauses", id)).toMatchObject([{ waiting: 0, retried: 1 }]);
  });

  test("runs, checkpoints and set-aside rows follow flows that are moved on another machine", async () => {
    const cluster = await testCluster(postgres.address);
    await cluster.sql(`${SOURCE}; CREATE TABLE first (id bigint); CREATE TABLE strict (id bigint CHECK (id <> 7))`);
    const project = scratch({
      "samovar.yaml": projectOf({ connections }),
      "first.transform.yaml": load("first"),
      "second.transform.yaml": load("second"),
      "strict.transform.yaml": transformationOf({ name: "strict" }, read, write("strict", { onError: "set-aside" })),
      "a.job.yaml": jobOf({}, run("first", { checkpoint: true }), run("second")),
    });
    const [server] = await Promise.all([cluster.server(project), cluster.worker(2)]);
    const [failed, strict] = await Promise.all([server.run("a.job.yaml"), server.run("strict.transform.yaml")]);
    expect([failed.status, strict.rejected]).toEqual(["failure", 1]);
    await cluster.sql("CREATE TABLE second (id bigint); ALTER TABLE strict DROP CONSTRAINT strict_id_check");
    renameSync(join(project, "a.job.yaml"), join(project, "b.job.yaml"));
    const repository = existingRepository(project);
    await moveFlow(repository, "strict.transform.yaml", "loads/lax.transform.yaml");
    await moveFlow(repository, "first.transform.yaml", "loads/one.transform.yaml");
    await moveFlow(repository, "b.job.yaml", "night/c.job.yaml");

    const { body } = await server.call(`POST /api/runs/${failed.id}/resume`);
    const retry = (await board(server, "queueRetry", { run: strict.id, step: "S2", after: strict.id })) as string;
    const ends = await Promise.all([body.id, retry].map(server.ended));
    expect(ends.map(({ flow, error }) => error?.message ?? flow)).toEqual([
      "night/c.job.yaml",
      "loads/lax.transform.yaml",
    ]);
    for (const table of ["first", "second", "strict"])
      expect([table, await cluster.sql(counts(table))]).toEqual([table, [[40, 40]]]);
    writeFiles(project, { "a.job.yaml": jobOf({}) });
    const fresh = await server.run("a.job.yaml");
    expect((await server.list("flow=a.job.yaml")).map(({ id }) => id)).toEqual([fresh.id]);
    expect((await server.list("flow=night/c.job.yaml")).map(({ id }) => id)).toEqual([failed.id, body.id]);
  });

  test("with a server killed and PostgreSQL restarted, each time fires once, and no run is lost or loaded twice", async () => {
    const cluster = await testCluster(postgres.address);
    // The target is a file, so that only the store goes away.
    const append = transformationOf(
      { parameters: { N: { default: "" } } },
      { type: "generate-rows", fields: [{ name: "n", type: "text", value: "${N}" }] },
      { type: "text-file-output", file: "out.csv", append: true, header: false },
    );
    const tick = { flow: "append.transform.yaml", everySeconds: 1, parameters: { N: "${SCHEDULED_TIME}" } };
    const project = scratch({
      "samovar.yaml": projectOf({ schedules: { tick: tick } }),
      "append.transform.yaml": append,
    });
    const [doomed, server, killed] = await Promise.all([
      cluster.server(project),
      cluster.server(project),
      cluster.worker(1, 2),
      cluster.worker(1),
    ]);
    const asked = ["a", "b", "c", "d", "e"];
    for (const N of asked) await doomed.start("append.transform.yaml", { N });
    await eventually(async () => expect(await server.list("status=running")).not.toEqual([]));
    await postgres.stop();
    doomed.child.kill("SIGKILL");
    killed.child.kill("SIGKILL");
    await eventually(async () => expect((await server.call("GET /health")).status).toBe(503));
    await postgres.start();
    const restartedAt = Date.now();
    await eventually(async () => expect(await server.list(`schedule=tick&since=${restartedAt}`)).not.toEqual([]));
    await server.call("POST /api/schedules/tick/pause");
    const runs = await Promise.all((await server.list()).map(({ id }) => server.ended(id)));

    const lines = linesOf(project, "out.csv");
    expect(new Set(lines).size).toBe(lines.length);
    expect(new Set(runs.map(({ parameters }) => parameters.N)).size).toBe(runs.length);
    expect(runs.map(({ parameters }) => parameters.N)).toEqual(expect.arrayContaining(asked));
    // One may have been in the middle of its commit, and then says so.
    const others = runs.filter(({ status }) => status !== "success");
    expect(others).toMatchObject(others.slice(0, 1).map(() => ({ status: "killed", worker: killed.name })));
    for (const run of runs) if (run.status === "success") expect(lines).toContain(run.parameters.N);
    await expect(cluster.server(scratch({ "samovar.yaml": "samovar: 1" }))).rejects.toThrow("belongs to the project");
  });
});
