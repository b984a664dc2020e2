import { resolve } from "node:path";
import type { Command } from "commander";
import {
  describedRows,
  exportForSenders,
  exportRejects,
  rejectsAsCsv,
} from "../../engine/storage/history/reject-export.ts";
import type { RowChoice } from "../../engine/storage/history/rejected-rows.ts";
import { describeCause, describeFate, describeOrigin } from "../../shared/rejects.ts";
import { describeFailure } from "../../shared/run.ts";
import { counted } from "../../shared/run-words.ts";
import { isBeingRetried } from "../../engine/app/rejects/retry.ts";
import { wholeNumber } from "../options.ts";
import { printAll, printTable } from "../print.ts";
import { runStore } from "../../engine/storage/history/store.ts";
import type { StoredRows } from "../../engine/storage/history/run-store.ts";

interface Flags {
  flow?: string;
  step?: string;
  limit: number;
  out?: string;
  workbooks?: string;
  csv?: boolean;
  json?: boolean;
}

/** Names the run, as the latest one may be another project's. */
const noRows = ({ id, name }: { id: string; name: string }) => `The run rejected no rows (${name}, ${id})`;

async function printCauses(
  run: { id: string; name: string },
  runs: StoredRows[],
  { step, limit }: Flags,
): Promise<void> {
  const causes = runs
    .flatMap((stored) => stored.causes().map((cause) => ({ stored, cause })))
    .filter(({ cause }) => (step ?? cause.step) === cause.step);
  if (causes.length === 0) console.log(noRows(run));
  let heading = run.id;
  for (const { stored, cause } of causes) {
    if (stored.run !== heading) printTable([[`In ${(await runStore.read(stored.run)).name}, run ${stored.run}:`]]);
    heading = stored.run;
    const retrying = cause.uncertain > 0 && (await isBeingRetried(await runStore.read(stored.run)));
    printTable([
      [`${cause.step}: ${describeCause(cause)} (${counted(cause.rows, "row")}, ${describeFate(cause, retrying)})`],
    ]);
    const rows = stored.page(cause.id, 0, limit);
    printTable(rows.map((row) => ["", describeOrigin(row), row.failures.map(describeFailure).join("; ")]));
    if (cause.rows > rows.length) console.log(`  and ${counted(cause.rows - rows.length, "more row")}`);
  }
}

function* asJson(runs: StoredRows[], choice: RowChoice): Generator<string> {
  let separator = "";
  yield "[";
  for (const { part, rows } of describedRows(runs, choice)) {
    const lines = rows.map(({ origin, values, failures, state }) => {
      const row = Object.fromEntries(part.fields.map(({ name }, at) => [name, values[at]]));
      return JSON.stringify({ step: part.step, origin, row, failures, state });
    });
    yield separator + lines.join(",\n");
    separator = ",\n";
  }
  yield "]\n";
}

function* asCsv(runs: StoredRows[], choice: RowChoice): Generator<string> {
  for (const { text } of rejectsAsCsv(runs, choice)) yield text;
}

async function rejects(id: string | undefined, flags: Flags): Promise<void> {
  const run = await runStore.find(id, flags.flow && resolve(flags.flow));
  const { step, out } = flags;
  if (step !== undefined && run.kind !== "job" && !run.metrics.some((copy) => copy.step === step))
    throw new Error(`The run has no step "${step}"`);
  if (flags.workbooks !== undefined) {
    const paths = await exportForSenders(run.id, { step }, flags.workbooks);
    return console.error(paths.map((path) => `Wrote ${path}`).join("\n") || noRows(run));
  }
  if (out !== undefined)
    return console.error(`Wrote ${counted(await exportRejects(run.id, { step }, out), "row")} to ${out}`);
  const stored = await runStore.rejectedRowsUnder(run.id);
  if (flags.json || flags.csv) await printAll((flags.json ? asJson : asCsv)(stored, { step }));
  else await printCauses(run, stored, flags);
}

export default function define(program: Command): void {
  program
    .command("rejects [run]")
    .description("list or export the rows that a run rejected (default: the latest run)")
    .option("--flow <file>", "take the latest run of this flow")
    .option("--step <name>", "only this step's rows")
    .option("--limit <n>", "rows to list for each cause", wholeNumber(1), 10)
    .option("--out <file>", "write all the rows to a CSV or xlsx file")
    .option("--workbooks <folder>", "write a workbook for each file that the rows came from")
    .option("--csv", "print all the rows as CSV")
    .option("--json", "print all the rows as JSON")
    .action(rejects);
}
