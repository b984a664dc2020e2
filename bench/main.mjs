import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { program } from "commander";
import { createBench } from "./harness.mjs";
import { growthReport, heading, line, missed, steepGrowth, WORST, worstRatios } from "./report.mjs";

const USUAL_ROWS = 6_000_000;
const SWEPT_ROWS = 50_000;
/** What a sweep runs unless it is given names. */
const SWEPT = ["steps", "formats", "excel", "databases", "interfaces"];

program
  .description("Times each workload beside its yardstick, and checks that their outputs agree.")
  .argument("[names...]", "suites or workloads; by default all")
  .option("--rows <count>", `rows of the orders file; by default ${USUAL_ROWS}, or ${SWEPT_ROWS} in a sweep`, Number)
  .option("--sweep", "also run at a tenth of the size, and report growth that is worse than linear")
  .option("--runs <count>", "keep the best of so many runs", Number, 1)
  .option("--flows <folder>", "run NAME.ktr from this folder, where there is one, in place of a workload's own flow")
  .option("--data <folder>", "use the data files that are here, and keep those that are made")
  .option("--json <file>", "also save the results")
  .option("--strict", "fail if a target is missed or growth is worse than linear, as well as if an output is wrong")
  .option("--list", "only list the workloads")
  .parse();
const options = program.opts();

const folder = new URL("suites/", import.meta.url);
const all = [];
for (const file of readdirSync(folder).filter((name) => name.endsWith(".mjs"))) {
  const { default: workloads } = await import(new URL(file, folder));
  all.push(...workloads.map((workload) => ({ ...workload, suite: file.replace(".mjs", "") })));
}
const isCalled = (workload, name) => workload.name === name || workload.suite === name;
const unknown = program.args.find((name) => !all.some((workload) => isCalled(workload, name)));
if (unknown) program.error(`There is no suite or workload "${unknown}". See --list.`);
const names = program.args.length === 0 && options.sweep ? SWEPT : program.args;
const chosen = all.filter((workload) => names.length === 0 || names.some((name) => isCalled(workload, name)));

if (options.list) {
  for (const { suite, name } of chosen) console.log(`${suite.padEnd(12)} ${name}`);
  process.exit();
}

const scratch = mkdtempSync(join(tmpdir(), "samovar-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
let bench;
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void bench.close().finally(() => process.exit(1)));

async function runAll(settings) {
  bench = createBench({ ...options, scratch, ...settings });
  const { rows } = bench;
  console.log(
    `${rows.toLocaleString("en")} rows, ${availableParallelism()} cores, Node ${process.version}\n\n${heading}`,
  );
  const results = [];
  try {
    for (const { name, suite, run } of chosen) {
      mkdirSync(bench.out);
      const outcome = await run(bench).catch((error) => ({ wrong: error.message }));
      for (const result of [outcome].flat()) {
        results.push({ suite, name, rows, ...result });
        console.log(line(results.at(-1)));
      }
      rmSync(bench.out, { recursive: true });
    }
  } finally {
    await bench.close();
  }
  console.log();
  return results;
}

const rows = options.rows ?? (options.sweep ? SWEPT_ROWS : USUAL_ROWS);
// The larger size goes first, so that warming up does not slow the smaller and hide growth.
const large = await runAll({ rows, data: options.data && resolve(options.data) });
const small = options.sweep ? await runAll({ rows: Math.ceil(rows / 10), share: 0.1, data: undefined }) : [];
if (options.sweep || large.length > WORST) console.log(worstRatios(large));
if (options.sweep) console.log(`\n${growthReport(small, large)}`);

const results = [...large, ...small];
if (options.json) writeFileSync(options.json, `${JSON.stringify(results, undefined, 2)}\n`);
const fallsShort = large.some(missed) || steepGrowth(small, large).length > 0;
process.exitCode = Number(results.some((result) => result.wrong) || Boolean(options.strict && fallsShort));
