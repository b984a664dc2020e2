import type { KeptStep } from "../../../shared/api/changes.ts";
import type { Draft } from "../../../shared/api/design.ts";
import { REJECTED } from "../../../shared/flow.ts";
import { errorHopRows } from "../../runtime/planning/error-hop.ts";
import type { Tap } from "../../runtime/transformations/execution.ts";
import type { Scan, ScanOptions } from "./scan.ts";
import { basisOf, haveChanged, namedFiles, watch } from "./kept/basis.ts";
import { shownKept } from "./kept/kept-steps.ts";
import type { About } from "./kept/store.ts";
import { KeptDraft } from "./kept/store.ts";

/** Stores all the rows of a step, of each of its outputs, as a preview makes them. */
export async function keepRows(scan: Scan, draft: Draft, step: string, options: ScanOptions = {}): Promise<KeptStep> {
  const startedAt = Date.now();
  const part = await scan.prepare(draft, [step], step);
  const { environment, graph, used } = part;
  const basis = await basisOf(draft.flow, step, environment);
  const named = await namedFiles(draft.flow, step, environment);
  const files = await Promise.all(named.map((pattern) => watch(pattern, environment)));
  const ports = [...graph.steps.get(step)!.outputs.map(({ name }) => name), REJECTED];
  const stored = new KeptDraft();
  const tap: Tap = {
    rows(batch, port) {
      if (port === REJECTED) return;
      stored.add(ports.indexOf(port), batch);
      scan.count(batch.length);
    },
    rejected(rejection) {
      const { plan, sources } = scan.run!;
      stored.add(ports.length - 1, errorHopRows(rejection, plan!.steps.get(step)!.step, sources), rejection.failures);
    },
  };
  try {
    const { run, failed, notRun } = await scan.through(
      await scan.upTo(part, { step, port: REJECTED }),
      new Map([[step, tap]]),
      options,
    );
    // Some files are named only by rows.
    const read = run.sources.list.flatMap(({ file }) =>
      file === undefined || named.some(({ path }) => path === file) ? [] : file,
    );
    for (const path of new Set(read)) files.push(await watch({ path }, environment));
    files.push(...used.flatMap((kept) => kept.files));
    if (await haveChanged(files, environment)) throw new Error("A source file changed while it was read. Try again");
    const { outputFields, plan } = run.plan!.steps.get(step)!;
    const about: About = {
      id: stored.id,
      step,
      keptAt: Math.min(startedAt, ...used.map(({ keptAt }) => keptAt)),
      rows: scan.progress.rows,
      bytes: stored.bytes,
      failed,
      notRun,
      ports: ports.map((name, at) => ({
        name,
        fields: outputFields[name] ?? plan!.fields,
        rows: stored.rows[at] ?? 0,
      })),
      sources: run.sources.list,
      basis,
      files,
    };
    stored.publish(draft.file, about);
    return shownKept(about);
  } finally {
    stored.discard();
  }
}
