import { Batch } from "../../data/batch.ts";
import type { Awaitable, PlanContext, Runner, StepRun } from "../../sdk/step.ts";
import type { WaitingHost } from "./host.ts";
import { createHost } from "./host.ts";
import type { ScriptLanguage } from "./language.ts";
import { ownThread } from "./own-thread.ts";
import type { Program } from "./program.ts";
import type { Outcome } from "./results.ts";
import { Session } from "./session.ts";

interface Scripts {
  run(batch?: Batch): Awaitable<Outcome>;
  close?(): Promise<void>;
}

function inThisThread(program: Program, host: WaitingHost, language: ScriptLanguage): Scripts {
  const session = new Session(program, host, language);
  return { run: (batch) => (batch ? session.process(batch.columns, batch.length) : session.finish()) };
}

/** How many of the first rows of a batch neither failed nor gave a row. */
function leftOut(count: number, rows: Int32Array, failures: Outcome["failures"]): number {
  const answered = new Uint8Array(count);
  for (const row of rows) answered[row] = 1;
  for (const [row] of failures) answered[row] = 1;
  return answered.reduce((left, each) => left - each, count);
}

export function scriptRunner(
  program: Program,
  options: { apart: boolean; withoutRows: boolean; language: ScriptLanguage },
  context: PlanContext,
  run: StepRun,
): Runner {
  const host = createHost(context, run);
  let opened: Scripts | undefined;
  const scripts = () =>
    (opened ??= options.apart
      ? ownThread(program, host, run.signal)
      : inThisThread(program, host as unknown as WaitingHost, options.language));
  let lastOrigin: number | undefined;
  let aborted = false;
  return {
    async *process(batch, reject) {
      lastOrigin = batch.origins[batch.length - 1];
      for (let start = 0; start < batch.length && !aborted;) {
        const rest = batch.slice(start);
        const { rows, fields, columns, failures, ...outcome } = await scripts().run(rest.with(program.columns));
        for (const [row, failure] of failures) reject(start + row, failure);
        const keepsAll = rows.length === rest.length && rows.every((row, at) => row === at);
        const kept = keepsAll ? rest : rest.select(rows);
        if (!keepsAll) run.dropped(leftOut(outcome.aborted ? rest.length : outcome.done, rows, failures));
        yield kept.with(program.output.map((_, index) => columns[fields.indexOf(index)] ?? index));
        start += outcome.done;
        aborted = outcome.aborted;
        if (aborted) run.enough();
      }
    },
    async finish() {
      if (!program.scripts.some(({ role }) => role === "start" || role === "end")) return undefined;
      if (lastOrigin === undefined && !options.withoutRows) return undefined;
      const { rows, columns } = await scripts().run();
      return Batch.of(columns, new Float64Array(rows.length).fill(lastOrigin ?? run.source() + 1));
    },
    async close() {
      await opened?.close?.();
      await host.close();
    },
  };
}
