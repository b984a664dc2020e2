// With `runs: 0` no run starts, so these tests end runs themselves, and tell the scheduler what time it is.
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { FoundRun } from "../../../../shared/api/board.ts";
import { decodeMessage } from "../../../../shared/codec.ts";
import { HOST, PASSWORD, startHttp, startSftp } from "../../../testing/network-servers.mjs";
import { scratch, writeFiles } from "../../../testing/scratch.ts";
import { eventually, jobOf, projectOf, served, TOKEN } from "../../../testing/served.ts";
import { removeOldRuns } from "../../../storage/history/retention.ts";
import { runStore } from "../../../storage/history/store.ts";
import { moveFlow } from "../../flows/rename.ts";
import { removeOld } from "../retention.ts";
import { Arrivals } from "./arrivals.ts";
import { outcomeOf } from "../../alerts/run-events.ts";
import { projectEnvironment } from "../../alerts/project-environment.ts";

const asAdmin = { authorization: `Bearer ${TOKEN}` };
const DAY = 86_400_000;
/** Half a day away, so that it never comes while a test runs. */
const FIRST = Math.floor(Date.now() / 3_600_000 + 12) * 3_600_000;
const daily = { flow: "a.job.yaml", cron: `0 ${new Date(FIRST).getUTCHours()} * * *`, zone: "UTC" };

async function idle(
  settings: object,
  folder = scratch({ "a.job.yaml": jobOf({ P: "${SCHEDULED_DATE}" }), "b.job.yaml": jobOf({}) }),
) {
  writeFiles(folder, { "samovar.yaml": projectOf(settings) });
  const server = await served(folder, { runs: 0 });
  const { scheduler, store, runs } = server.core;
  await scheduler.list();
  return {
    ...server,
    folder,
    async tick(day: number) {
      await scheduler.tick(FIRST + day * DAY);
      await runs.release();
    },
    days: async () => (await server.list()).map(({ scheduledAt }) => (scheduledAt! - FIRST) / DAY),
    released: async () => (await store.runs.select("WHERE held = 0 AND status = 'queued'")).length,
    async end(status = "success" as "success" | "failure") {
      await store.runs.update({ status, endedAt: Date.now() }, "WHERE held = 0 AND status = 'queued'");
      runs.onChange();
      await eventually(async () => expect(await store.runs.count("WHERE settled = 0 AND status = ?", status)).toBe(0));
      await runs.release();
    },
    missed: async () => (await server.call("GET /api/missed")).body,
  };
}

test("after downtime the latest time runs, the others are missed and alert, and a restart fires none again", async () => {
  const hook = await startHttp((_, response) => response.end());
  const settings = { schedules: { daily }, alerts: [{ on: ["missed"], webhook: hook.url }] };
  const first = await idle(settings);
  await first.close();
  const second = await idle(settings, first.folder);
  await second.tick(3.5);
  await second.end();
  expect(await second.missed()).toMatchObject([
    { schedule: "daily", firstAt: FIRST, lastAt: FIRST + 2 * DAY, times: 3 },
  ]);
  await second.close();
  expect(hook.requests.map(({ body }) => JSON.parse(body))).toMatchObject([{ event: "missed", schedule: "daily" }]);
  const third = await idle(settings, first.folder);
  await third.tick(3.5);
  expect(await third.days()).toEqual([3]);
});

test.each([
  { overlap: undefined, days: [0, 3], released: 1, missed: 2 },
  { overlap: "skip", days: [0], released: 1, missed: 3 },
  { overlap: "allow", days: [0, 1, 2, 3], released: 4, missed: undefined },
])("with overlap $overlap, times come while a run is going", async ({ overlap, days, released, missed }) => {
  const server = await idle({ schedules: { daily: { ...daily, overlap } } });
  for (const day of [0, 1, 2, 3]) await server.tick(day);
  expect([await server.days(), await server.released(), (await server.missed())[0]?.times]).toEqual([
    days,
    released,
    missed,
  ]);
  await server.end();
  expect(await server.released()).toBe(days.length - released);
});

test("a schedule waits for a run of its flow that was started by hand, and is then late", async () => {
  const server = await idle({ schedules: { daily: { ...daily, lateMinutes: 30 } } });
  await server.start("a.job.yaml");
  await server.tick(0);
  expect(await server.released()).toBe(1);
  const lateAfter = async (minutes: number) => {
    await server.core.scheduler.noteLateRuns(Date.now() + minutes * 60_000);
    return (await server.list()).map(({ late }) => late);
  };
  expect([await lateAfter(29), await lateAfter(31)]).toEqual([
    [false, false],
    [false, true],
  ]);
});

test("a paused or disabled schedule starts nothing, and a pause outlasts a restart", async () => {
  const settings = { schedules: { daily, off: { ...daily, disabled: true } } };
  const first = await idle(settings);
  await first.call("POST /api/schedules/daily/pause");
  await first.close();
  const second = await idle(settings, first.folder);
  await second.tick(0);
  expect(await second.days()).toEqual([]);
  await second.call("POST /api/schedules/daily/resume");
  await second.tick(1);
  expect(await second.days()).toEqual([1]);
});

test("a broken edit leaves the last good schedules, also after a restart, and says so", async () => {
  const first = await idle({ schedules: { daily } });
  const broken = { schedules: { daily: { ...daily, cron: "61 * * * *" } } };
  writeFiles(first.folder, { "samovar.yaml": projectOf(broken) });
  const problem = /samovar.yaml line 4: Schedule "daily": "61 \* \* \* \*" is not a cron pattern.*last good/;
  expect((await first.call("GET /api/project")).body.problems).toEqual([expect.stringMatching(problem)]);
  await first.close();
  const second = await idle(broken, first.folder);
  await second.tick(0);
  expect([await second.days(), second.said]).toEqual([[0], [expect.stringMatching(problem)]]);
  writeFiles(first.folder, {
    "samovar.yaml": projectOf({ schedules: { daily: { ...daily, parameters: { Q: "1" } } } }),
  });
  expect((await second.call("GET /api/project")).body.problems).toEqual([
    'Schedule "daily": a.job.yaml has no parameter Q (it has P)',
  ]);
  const { id } = (
    await second.call("POST /api/schedules/daily/run", undefined, { ...asAdmin, "content-type": "application/json" })
  ).body;
  expect(await second.read(id)).toMatchObject({
    status: "failure",
    error: { message: expect.stringContaining("no parameter Q") },
  });
});

test.each([
  [{ flow: "a.job.yaml" }, "exactly one of"],
  [{ ...daily, zone: "Mars/Olympus" }, "no time zone"],
  [{ ...daily, cron: "0 0 31 2 *" }, "never comes"],
  [{ ...daily, environment: "prod" }, 'no environment "prod"'],
  [{ ...daily, parameters: { DB_PASSWORD: "hunter2" } }, "never kept in a file"],
  [{ flow: "a.job.yaml", after: "./a.job.yaml" }, "would never end"],
])("a server does not start with the schedule %j", (schedule, cause) =>
  expect(idle({ schedules: { schedule } })).rejects.toThrow(cause),
);

test("a backfill runs each day's time in turn, and none that has had its run", async () => {
  const server = await idle({
    schedules: {
      n: { ...daily, parameters: { P: "${SCHEDULED_DATE} ${HOME}" }, cron: "30 0 * * *", zone: "Asia/Tokyo" },
    },
  });
  const backfill = async (to: string, again?: boolean) =>
    (await server.call("POST /api/schedules/n/backfill", { from: "2024-02-28", to, again })).body.ids.length;
  expect(await backfill("2024-03-01")).toBe(3);
  await server.core.runs.release();
  const stored = await server.core.store.runs.select("ORDER BY id");
  expect(stored.map(({ inputs, held }) => [inputs.variables!.SCHEDULED_DATE, held])).toEqual([
    ["2024-02-28", false],
    ["2024-02-29", true],
    ["2024-03-01", true],
  ]);
  expect((await server.list())[0].parameters).toEqual({ P: "2024-02-28 ${HOME}" });
  await server.end();
  expect([await backfill("2024-03-02"), await backfill("2024-03-02", true)]).toEqual([1, 1]);
});

test("a flow follows another's success, and stands for the same time", async () => {
  const server = await idle({ schedules: { daily, next: { flow: "b.job.yaml", after: "a.job.yaml" } } });
  await server.tick(0);
  await server.end("failure");
  await server.tick(1);
  await server.end();
  expect(await server.list("flow=b.job.yaml")).toMatchObject([{ startedBy: "after", scheduledAt: FIRST + DAY }]);
});

test("each file runs once, when it has stopped growing and if it is still there", async () => {
  const drop = { flow: "a.job.yaml", file: "in/*.csv", settleSeconds: 3600 };
  const server = await idle({ schedules: { drop } });
  const { store, scheduler } = server.core;
  const environment = projectEnvironment({ folder: server.folder, settings: {} }, {});
  const arrivals = new Arrivals(store, scheduler, () => environment, expect.fail);
  async function look(hour: number) {
    await arrivals.look({ drop }, Date.now() + hour * 3_600_000);
    await server.core.runs.release();
    await server.end();
    return (await store.runs.select("ORDER BY id")).map(({ inputs }) => inputs.variables!.ARRIVED_FILE.slice(-5));
  }
  writeFiles(server.folder, { "in/a.csv": "1", "in/b.csv": "1", "in/c.csv": "1", "in/d.tmp": "" });
  expect(await look(0)).toEqual([]);
  for (const name of ["a", "c"]) appendFileSync(join(server.folder, `in/${name}.csv`), "2");
  expect(await look(2)).toEqual(["b.csv"]);
  rmSync(join(server.folder, "in/c.csv"));
  expect([await look(4), await look(6)]).toEqual([
    ["b.csv", "a.csv"],
    ["b.csv", "a.csv"],
  ]);
});

const byDay = { ...daily, parameters: { P: "${SCHEDULED_DATE}" } };
const days = (from: number, to = from) => ({ from: `2024-03-0${from}`, to: `2024-03-0${to}` });

test("a backfill leaves out a day that has run with the same values, at another time or by hand", async () => {
  const { call, start, core, end, folder } = await idle({ schedules: { byDay } });
  const backfill = async (range: object) => (await call("POST /api/schedules/byDay/backfill", range)).body;
  await backfill(days(1));
  await start("a.job.yaml", { P: "2024-03-02" });
  await core.runs.release();
  await end();
  await end();
  writeFiles(folder, { "samovar.yaml": projectOf({ schedules: { byDay: { ...byDay, cron: "45 2 * * *" } } }) });
  expect(await backfill(days(1, 3))).toEqual({ ids: [expect.any(String)], leftOut: 2 });
  expect((await backfill({ ...days(1, 3), again: true })).ids).toHaveLength(2);
  expect((await backfill({ from: "2999-01-01", to: "2999-01-02" })).error).toContain("has no past time");
});

test("a backfill refuses a day that may have been loaded, until it is told what to do", async () => {
  const hourly = { ...daily, cron: "0 1,2 * * *" };
  const { call, core, end, folder } = await idle({ schedules: { hourly } });
  const backfill = async (range: object, inDoubt?: string) =>
    (await call("POST /api/schedules/hourly/backfill", { ...range, inDoubt })).body;
  const { ids } = await backfill(days(1, 2));
  const endings = [{ unknownCommit: "5 rows" }, { committed: true }, {}, { state: "success" }];
  for (const [index, ending] of endings.entries()) {
    const outcome = outcomeOf({ state: "killed", metrics: [], rejectedRows: 0, ...ending } as never);
    await core.store.runs.update({ ...outcome, held: false, kind: "transformation" }, "WHERE id = ?", ids[index]);
  }
  await end();
  expect((await backfill(days(1, 2))).error).toMatch(
    new RegExp(`01:00:00 \\(the outcome of run ${ids[0]} is unknown.*02:00:00 \\(run ${ids[1]} committed`),
  );
  expect((await call(`POST /api/runs/${ids[0]}/resume`)).body.error).toContain("It is unknown whether");
  expect(await backfill(days(1, 2), "skip")).toEqual({ ids: [expect.any(String)], leftOut: 3 });
  expect((await call(`POST /api/runs/${ids[0]}/resume`, { checked: true })).status).toBe(200);
  expect((await backfill(days(1, 2), "run")).ids).toHaveLength(1);

  const moved = { ...hourly, cron: "30 1,2 * * *" };
  writeFiles(folder, { "samovar.yaml": projectOf({ schedules: { hourly: moved } }) });
  expect((await backfill(days(2))).error).toContain("stood for another time of that day");
  for (let left = 3; left > 0; left--) await core.runs.release().then(() => end());
  await removeOld(core.store, { keepDays: 1 }, Date.now() + 2 * DAY);
  writeFiles(folder, { "samovar.yaml": projectOf({ schedules: { renamed: moved } }) });
  const afterRemoval = async (day: number) => (await call("POST /api/schedules/renamed/backfill", days(day))).body;
  expect((await afterRemoval(2)).error).toContain("no longer kept");
  expect((await afterRemoval(3)).ids).toHaveLength(2);
});

test("a run is not resumed when another does its work, or has done it", async () => {
  const { call, start, core, end, folder } = await idle({ schedules: { byDay } });
  const onBoard = async (id: string) =>
    decodeMessage(JSON.stringify((await call("POST /board/findRun", [id])).body)) as FoundRun;
  const backfill = async (day: number) => (await call("POST /api/schedules/byDay/backfill", days(day))).body.ids[0];
  const resume = (id: string) => call(`POST /api/runs/${id}/resume`);
  const stopped = [await backfill(1), await start("a.job.yaml", { P: "2024-03-01" }), await backfill(2)];
  for (const id of stopped) await core.runs.stop(id);
  const later = await backfill(1);
  expect((await resume(stopped[0])).body.error).toContain(`${later} has the same values and is queued`);
  await core.runs.release();
  await end();
  for (const id of stopped.slice(0, 2))
    expect((await resume(id)).body.error).toContain(`${later} has the same values and has succeeded`);
  expect((await onBoard(stopped[0])).whyNoResume).toContain("has succeeded");
  writeFiles(folder, { "a.job.yaml": jobOf({}) });
  expect((await onBoard(stopped[2])).whyNoResume).toContain("has no parameter P");
  writeFiles(folder, { "a.job.yaml": jobOf({ P: "" }) });
  expect((await onBoard(stopped[2])).whyNoResume).toBeUndefined();
  const { id } = (await resume(stopped[2])).body;
  expect((await onBoard(stopped[2])).resumedBy).toBe(id);
  expect([id, (await resume(stopped[2])).body.id]).toEqual([expect.any(String), id]);
});

test("a renamed schedule keeps its files, times and pause, and one with other values starts afresh", async () => {
  const drop = { flow: "a.job.yaml", file: "in/*.csv", settleSeconds: 0 };
  const server = await idle({ schedules: { drop, byDay } });
  const edit = (schedules: object) => writeFiles(server.folder, { "samovar.yaml": projectOf({ schedules }) });
  const backfill = async (name: string) =>
    (await server.call(`POST /api/schedules/${name}/backfill`, days(1))).body.ids;
  const files = async () =>
    (await server.core.store.runs.select("WHERE started_by = 'file' ORDER BY id")).map(
      ({ schedule, inputs }) => `${schedule} ${inputs.variables!.ARRIVED_FILE.slice(-5)}`,
    );
  writeFiles(server.folder, { "in/a.csv": "1" });
  await backfill("byDay");
  await eventually(async () => expect(await files()).toHaveLength(1));
  await server.core.runs.release();
  await server.end();
  await server.call("POST /api/schedules/byDay/pause");
  edit({ dropbox: drop, other: { ...byDay, parameters: { P: "x" } }, renamed: byDay });
  expect([(await backfill("renamed")).length, (await backfill("other")).length]).toEqual([0, 1]);
  expect((await server.core.scheduler.list()).map(({ paused }) => paused)).toEqual([false, false, true]);
  writeFiles(server.folder, { "in/b.csv": "1" });
  await eventually(async () => expect(await files()).toEqual(["dropbox a.csv", "dropbox b.csv"]));

  await server.core.runs.release();
  await server.end();
  edit({ inbox: { ...drop, file: "in/*", parameters: { P: "new" } } });
  await server.core.project.refresh();
  await server.core.scheduler.list();
  writeFiles(server.folder, { "in/c.csv": "1" });
  await eventually(async () => expect((await files()).slice(2)).toEqual(["inbox c.csv"]));
});

test("stopped and queued runs follow a moved flow, and only the server removes their logs", async () => {
  const first = await idle({ schedules: { byDay } });
  const { ids } = (await first.call("POST /api/schedules/byDay/backfill", days(1, 3))).body;
  await first.core.runs.stop(ids[0]);
  await first.core.runs.release();
  await moveFlow(first.core.project.repository, "a.job.yaml", "c.job.yaml");
  const { id } = (await first.call(`POST /api/runs/${ids[0]}/resume`)).body;
  await first.close();
  const second = await served(first.folder);
  for (const each of [...ids, id]) await second.ended(each);
  expect((await second.list("flow=c.job.yaml")).map(({ status }) => status)).toEqual([
    "stopped",
    "success",
    "success",
    "success",
  ]);
  await removeOldRuns(Date.now() + 1000 * DAY);
  expect(await runStore.readIfKept(id)).toBeDefined();
});

test("old runs are removed, but none that has not ended", async () => {
  const server = await idle({});
  for (const P of ["1", "2", "3"]) await server.start("a.job.yaml", { P });
  await server.core.runs.release();
  await server.end();
  await server.start("b.job.yaml");
  await removeOld(server.core.store, { keepRuns: 2 });
  expect(await server.list()).toHaveLength(3);
  await removeOld(server.core.store, { keepDays: 1 }, Date.now() + 2 * DAY);
  expect(await server.list()).toMatchObject([{ status: "queued" }]);
});

test("a job that is asked for again waits for its run with the same values, and for no other", async () => {
  const server = await idle({});
  for (const P of ["1", "1", "2"]) await server.start("a.job.yaml", { P });
  await server.core.runs.release();
  expect((await server.core.store.runs.select("ORDER BY id")).map(({ held }) => held)).toEqual([false, true, false]);
  await server.end();
  expect(await server.released()).toBe(1);
});

test("a file arrives on an SFTP server, whose password is in the project's .env", async () => {
  const { variables } = await startSftp(scratch({ "in/a.csv": "1" }));
  const folder = scratch({ "a.job.yaml": jobOf({}), ".env": `SFTP_PASSWORD=${PASSWORD}` });
  const partner = { type: "sftp", host: HOST, port: variables.PORT, user: "ana", hostKey: variables.HOST_KEY };
  const server = await idle(
    {
      connections: { partner: { ...partner, password: "${SFTP_PASSWORD}" } },
      schedules: { drop: { flow: "a.job.yaml", file: "sftp://partner/in/*.csv", settleSeconds: 0 } },
    },
    folder,
  );
  await eventually(async () => expect([server.said, await server.list()]).toMatchObject([[], [{ startedBy: "file" }]]));
});

test("neither a caller's value nor a file's name can change SQL", async () => {
  const connections = { db: { type: "sqlite", file: "db.sqlite" } };
  const sql = "CREATE TABLE IF NOT EXISTS t AS SELECT '${P}' AS p, '${FREE}' AS free WHERE 1 = ${N}";
  const parameters = { P: { default: "" }, N: { default: "1" }, FREE: { default: "", anyText: true } };
  const steps = [{ name: "SQL", type: "execute-sql", connection: "db", sql }];
  const drop = { flow: "a.job.yaml", file: "in/*", parameters: { P: "${ARRIVED_FILE}" } };
  const folder = scratch({
    "a.job.yaml": jobOf({ P: "", N: "1" }, { type: "transformation", file: "a.transform.yaml" }),
    "a.transform.yaml": JSON.stringify({ samovar: 1, connections, parameters, steps }),
    "samovar.yaml": projectOf({ schedules: { drop } }),
  });
  const { start, run, core, ended } = await served(folder);
  for (const P of ["x'; DROP TABLE t", "$(id)", "a\nb", "--force"])
    await expect(start("a.job.yaml", { P })).rejects.toThrow("anyText");
  expect((await run("a.job.yaml", { N: "0 OR true" })).error?.message).toContain("could change the SQL");
  expect((await run("a.transform.yaml", { P: "New York (1)", N: "-1", FREE: "O''Brien" })).status).toBe("success");
  const arrived = await core.scheduler.fireForFile("drop", drop, join(folder, "in/x'--.csv"));
  expect((await ended(arrived)).error?.message).toContain("could change SQL or a command");
});

test("an upload that stalls is not run within a line, nor a second time unasked", async () => {
  const drop = { flow: "a.job.yaml", file: "in/*.csv" };
  const server = await idle({ schedules: { drop } });
  const environment = projectEnvironment({ folder: server.folder, settings: {} }, {});
  const arrivals = new Arrivals(server.core.store, server.core.scheduler, () => environment, expect.fail);
  async function send(text: string, more = {}) {
    writeFiles(server.folder, { "in/a.csv": text });
    for (const wait of [0, 60_000]) await arrivals.look({ drop: { ...drop, ...more } }, Date.now() + wait);
    await server.core.runs.release();
    await server.end();
    return (await server.list()).map(({ status }) => status).join();
  }
  expect(await send("id\n1")).toBe("");
  expect(await send("id\n12\n")).toBe("success");
  expect(await send("id\n12\n3\n")).toBe("success,failure");
  expect(await send("id\n12\n3\n4\n", { grownFiles: "run" })).toBe("success,failure,success");
  expect(await send("id\n56\n7\n8\n9\n")).toBe("success,failure,success,success");
});
