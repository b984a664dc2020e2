import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "../../engine/testing/servers.mjs";
import { withServer, withWorker } from "../server.mjs";

const RANGES = 8;
const SPEED_UP = 1.7;
/** A worker prints its name before it has started the processes that it keeps ready. */
const START_MILLISECONDS = 2000;

/** Each range makes its rows, hashes them and writes a file. No database competes with the workers for the cores. */
const filesOf = (rows) => ({
  "ranges.transform.yaml": `samovar: 1
steps:
  - { name: Cut, type: list-ranges, first: "1", last: "${rows * RANGES}", size: ${rows} }
  - { name: Hand on, type: rows-to-result }
hops: [{ from: Cut, to: Hand on }]
`,
  "range.transform.yaml": `samovar: 1
parameters: { FROM: {} }
steps:
  - { name: Make, type: generate-rows, count: ${rows}, numberField: n }
  - { name: Hash, type: formula, formulas: [{ field: hash, expression: "hash(to_text(n), 'sha256')" }] }
  - { name: Write, type: text-file-output, file: "out/\${FROM}.csv" }
hops: [{ from: Make, to: Hash }, { from: Hash, to: Write }]
`,
  "load.job.yaml": `samovar: 1
entries:
  - { name: Start, type: start }
  - { name: Ranges, type: transformation, file: ranges.transform.yaml }
  - name: Load
    type: transformation
    file: range.transform.yaml
    forEachRow: true
    atOnce: ${RANGES}
    parameters: [{ name: FROM, field: range_start }]
hops: [{ from: Start, to: Ranges }, { from: Ranges, to: Load }]
`,
});

/** The same job, from request to end, with one worker and then with two. */
async function twoWorkers(bench) {
  const rows = Math.ceil(bench.rows / 2);
  const { address: store, close } = await startServer("postgres", { durable: true });
  async function measure({ call, ended, project }) {
    async function seconds() {
      // Both passes write new files, so that neither pays for the other's, or is checked by them.
      rmSync(join(project, "out"), { recursive: true, force: true });
      await sleep(START_MILLISECONDS);
      const { queuedAt, endedAt } = await ended((await call("/api/runs", { flow: "load.job.yaml" })).id);
      const sizes = readdirSync(join(project, "out")).map((name) => statSync(join(project, "out", name)).size);
      if (sizes.filter((size) => size > rows * 64).length !== RANGES) throw new Error("a range is missing");
      return (endedAt - queuedAt) / 1000;
    }
    const [one, two] = await withWorker(bench, store, async () => [
      await seconds(),
      await withWorker(bench, store, seconds),
    ]);
    const note = `${(one / two).toFixed(2)} times the speed, on ${RANGES} ranges of ${rows} rows`;
    return { ours: { seconds: two }, yardstick: { name: "one worker", seconds: one }, target: 1 / SPEED_UP, note };
  }
  return withServer(bench, filesOf(rows), ["--store", store, "--runs", "0"], measure).finally(close);
}

export default [{ name: "two-workers", run: twoWorkers }];
