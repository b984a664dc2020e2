import { expect, test } from "vitest";
import { decodeMessage } from "../../../../shared/codec.ts";
import { firstIdAt } from "../../../storage/history/folder.ts";
import { scratch } from "../../../testing/scratch.ts";
import { jobOf, served } from "../../../testing/served.ts";

const VALUE = "Zebedee";
const HOUR = 3_600_000;

/** One row is set aside, and the job then fails with a row's value in its message. */
const files = {
  "samovar.yaml": "samovar: 1",
  "in.csv": `id\n1\n${VALUE}\n`,
  "load.transform.yaml": `samovar: 1
parameters: { NOTE: { default: ${VALUE} } }
steps:
  - { name: Read, type: text-file-input, file: in.csv, onError: set-aside, fields: [{ name: id, type: integer }] }
  - { name: Write, type: text-file-output, file: out.csv, header: false, append: true }
hops: [{ from: Read, to: Write }]
`,
  "night.job.yaml": jobOf(
    {},
    { type: "transformation", file: "load.transform.yaml" },
    { type: "javascript", script: `\nthrow new Error("Zebe" + "dee")` },
  ),
};

async function board(options = {}) {
  const server = await served(scratch(files), options);
  const { token } = (await server.call("POST /api/tokens", { name: "wall", role: "viewer" })).body;
  const caller =
    (headers?: Record<string, string>) =>
    async (name: string, ...values: unknown[]) => {
      const { status, body } = await server.call(`POST /board/${name}`, values, headers);
      return status === 200 ? decodeMessage(JSON.stringify(body)) : status;
    };
  const viewerHeaders = { authorization: `Bearer ${token}` };
  return { ...server, viewerHeaders, admin: caller(), viewer: caller(viewerHeaders), stranger: caller({}) };
}

test("no call of the board gives a viewer a row's value, and an operator retries a child run's row", async () => {
  const { run, ended, call, admin, viewer, stranger, viewerHeaders } = await board();
  const { id } = await run("night.job.yaml");
  const child = `${id}.1`;
  const quoting = [
    ["overview", 24],
    ["findRun", id],
    ["readRun", child],
    ["childRuns", id],
    ["listRuns", "night.job.yaml", 5],
  ];
  for (const asked of quoting) expect(JSON.stringify(await admin(...asked))).toContain(VALUE);
  for (const asked of [...quoting, ["drawing", child], ["runSnapshots", child, -1]]) {
    const answer = await viewer(...asked);
    expect(answer).toBeTypeOf("object");
    expect(JSON.stringify(answer)).not.toContain(VALUE);
    expect(await stranger(...asked)).toBe(401);
  }
  expect(await viewer("readRun", child)).toMatchObject({ file: "load.transform.yaml", rejectedRows: 1 });
  const forOperators = ["readLog", "rejectCauses", "rejectedRows", "sourceLine", "rejectAdvice", "editRejectedRow"];
  for (const name of [...forOperators, "settleUncertain", "settleRerun", "queueRetry"])
    expect(await viewer(name, child)).toBe(403);
  const exported = `GET /board/rejected.csv?run=${child}&cause=0`;
  expect((await call(exported, undefined, viewerHeaders)).status).toBe(403);
  expect((await call(exported)).body).toContain(`\n${VALUE},Read,in.csv,3,`);
  expect(await admin("readRun", `${id}.1/x`)).toBe(404);

  await admin("editRejectedRow", child, 0, 0, "2");
  const retry = await ended(await admin("queueRetry", { run: child, step: "Read", after: child }));
  expect(retry).toMatchObject({ flow: "load.transform.yaml", status: "success", rows: 1, rejected: 0 });
  expect((await viewer("overview", 24)).flows[0]).toMatchObject({ runs: [{ retry: true }], rowsLeft: 0 });
  const actions = (await call("GET /api/audit")).body.map(({ action }) => action);
  expect(actions).toEqual(expect.arrayContaining(["export rows", "edit row", "retry rows"]));
});

test("the overview counts the period's runs, and a long queue hides no flow's history", async () => {
  const { core, viewer } = await board({ runs: 0 });
  const add = (hoursAgo: number, status: string, more = {}) => {
    const at = Math.round(Date.now() - hoursAgo * HOUR);
    const flags = { late: false, held: false, stopping: false, settled: true };
    const times = { queuedAt: at, startedAt: at, endedAt: at + 500 };
    const about = { flow: "night.job.yaml", name: "night", kind: "job", startedBy: "time", inputs: {} };
    return core.store.runs.insert({
      id: firstIdAt(at),
      ...about,
      status,
      ...times,
      rows: 10,
      rejected: 0,
      ...flags,
      ...more,
    });
  };
  await add(30, "failure");
  await add(11.9, "killed");
  await add(5.9, "success", { rejected: 2 });
  await add(5.8, "success", { inputs: { retry: { run: "x" } } });
  for (let count = 1; count <= 30; count++) await add(count / 100, "queued");
  const { tallies, flows, queueLength } = await viewer("overview", 24);
  expect(tallies[24]).toMatchObject({ failed: 1, rows: 0 });
  expect(tallies[36]).toEqual({ finished: 2, withRejects: 1, failed: 0, rows: 20, rejected: 2 });
  expect(queueLength).toBe(30);
  expect(flows[1]).toMatchObject({
    failed: 1,
    runs: [{ retry: true, elapsed: 500 }, { rejected: 2 }, { status: "killed" }, { status: "failure" }],
  });
});

test("a retry shows the parameters of the run whose rows it retries", async () => {
  const { run, ended, admin } = await board();
  const { id } = await run("load.transform.yaml", { NOTE: "given" });
  await admin("editRejectedRow", id, 0, 0, "2");
  const retry = await ended(await admin("queueRetry", { run: id, step: "Read", after: id }));
  expect(retry).toMatchObject({ status: "success", parameters: { NOTE: "given" } });
});
