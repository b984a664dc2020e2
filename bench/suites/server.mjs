import { setTimeout as sleep } from "node:timers/promises";
import { openBoard } from "../board.mjs";
import { withServer } from "../server.mjs";

const REQUESTS = 15;
const SCHEDULES = 1000;
const PERIOD = 10_000;

const flow = "small.transform.yaml";
const files = {
  "in.csv": "id,name\n1,tea\n",
  [flow]: `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: in.csv }
  - { name: Say, type: write-to-log }
hops: [{ from: Read, to: Say }]
`,
};

const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

/** From before the request is sent until the flow logs that it has started. */
const start = (bench) =>
  withServer(bench, files, [], async ({ call, ended }) => {
    const started = [];
    const finished = [];
    for (let count = 0; count < REQUESTS; count++) {
      await sleep(1500);
      const sent = Date.now();
      const run = await ended((await call("/api/runs", { flow })).id);
      const { lines } = await call(`/api/runs/${run.id}/log`);
      started.push(lines[0].time - sent);
      finished.push(run.endedAt - sent);
    }
    const note = `median of ${REQUESTS}; the slowest took ${Math.max(...started)} ms, and a run ends after ${median(finished)} ms`;
    return { ours: { seconds: median(started) / 1000 }, yardstick: { name: "100 ms", seconds: 0.1 }, target: 1, note };
  });

/** All are due in the same second. Their runs stay queued, as starting them is limited by the cores. */
function schedules(bench) {
  const schedule = { flow, cron: "*/10 * * * * *", zone: "Europe/Lisbon", overlap: "allow" };
  const all = Object.fromEntries(Array.from({ length: SCHEDULES }, (_, index) => [`s${index}`, schedule]));
  const project = { ...files, "samovar.yaml": JSON.stringify({ samovar: 1, schedules: all }) };
  return withServer(bench, project, ["--runs", "0"], async ({ call }) => {
    const due = Math.ceil((Date.now() + 3000) / PERIOD) * PERIOD;
    await sleep(due + PERIOD / 2 - Date.now());
    const runs = await call(`/api/runs?since=${due}&limit=${SCHEDULES}`);
    const fired = new Set(runs.filter(({ scheduledAt }) => scheduledAt === due).map((run) => run.schedule));
    if (fired.size !== SCHEDULES) throw new Error(`${fired.size} of ${SCHEDULES} schedules fired`);
    const seconds = (Math.max(...runs.map(({ queuedAt }) => queuedAt)) - due) / 1000;
    return { ours: { seconds }, yardstick: { name: "1 s", seconds: 1 }, target: 1, note: "until the last is queued" };
  });
}

/** One run for each 20,000 of --rows. */
const memory = (bench) =>
  withServer(bench, files, [], async ({ call, ended }) => {
    const count = Math.max(10, Math.round(bench.rows / 20_000));
    const began = performance.now();
    const sizes = [];
    for (let fifth = 0; fifth < 5; fifth++) {
      const ids = [];
      for (let made = 0; made < count / 5; made++) ids.push((await call("/api/runs", { flow })).id);
      await ended(ids.at(-1));
      sizes.push(Math.round(/^process_resident_memory_bytes (\d+)/m.exec(await call("/metrics"))[1] / 2 ** 20));
    }
    const ours = { seconds: (performance.now() - began) / 1000, megabytes: sizes.at(-1) };
    const note = `${count} runs; after each fifth, ${sizes.join(", ")} MB`;
    return { ours, mostMegabytes: Math.round(sizes[0] * 1.25), note };
  });

export default [
  { name: "server-start", run: start },
  { name: "server-schedules", run: schedules },
  { name: "server-board", run: openBoard },
  { name: "server-memory", run: memory },
];
