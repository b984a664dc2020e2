import type { RowChanges } from "../../../shared/api/changes.ts";
import type { Draft } from "../../../shared/api/design.ts";
import type { GridRow } from "../../../shared/api/preview.ts";
import type { Comparison } from "../../../shared/api/repositories.ts";
import { emptyFlow, REJECTED } from "../../../shared/flow.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { messageOf } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";
import { resolveGraph } from "../../runtime/planning/graph.ts";
import { environmentOf } from "../design/analyse.ts";
import { compareRows } from "../design/changes/compare-rows.ts";
import { Previewer } from "../design/previewer.ts";
import { compareFlows, laterNames } from "../flows/compare.ts";
import type { Affected } from "./downstream.ts";
import { affectedDownstream } from "./downstream.ts";
import type { Versions } from "./versions.ts";
import { draftOf } from "./versions.ts";

export interface ReviewOptions {
  inputs?: RunInputs;
  /** Previews both versions. By default that is done at the last steps. */
  rows?: { sample: number; shown: number; steps?: string[] };
}

export interface ReviewedRows {
  step: string;
  port?: string;
  changes?: RowChanges;
  lines?: GridRow[];
  /** Why there are none. */
  error?: string;
}

/** What a reviewer needs to know of two versions of a flow. */
export interface Review extends Omit<Comparison, "drawing"> {
  flow: string;
  from: string;
  to: string;
  difference: "added" | "removed" | "changed";
  affected: Affected[];
  rows: ReviewedRows[];
}

async function reviewRows(
  before: Draft,
  after: Draft,
  names: Map<string, string>,
  wanted: NonNullable<ReviewOptions["rows"]>,
) {
  const environment = await environmentOf(after);
  const { steps } = await resolveGraph(after.flow, (text) => environment.expand(text));
  const earlierNames = new Map([...names].map(([was, is]) => [is, was]));
  // A new last step is compared with the step that gives it its rows, which used to be the last.
  const earlierOf = (name: string, seen: string[] = []): string | undefined => {
    const [only, ...more] = steps.get(name)!.incoming;
    return (
      earlierNames.get(name) ??
      (only && more.length === 0 && !seen.includes(name) ? earlierOf(only.from, [...seen, name]) : undefined)
    );
  };
  const last = [...steps].filter(
    ([, { active, outgoing }]) => active && outgoing.every(({ output }) => output === REJECTED),
  );
  const previewer = new Previewer();
  const reviewed: ReviewedRows[] = [];
  for (const step of wanted.steps ?? last.map(([name]) => name)) {
    if (!steps.has(step)) throw new Error(`There is no step called "${step}"`);
    const earlierStep = earlierOf(step);
    if (earlierStep === undefined) continue;
    try {
      for (const port of [...steps.get(step)!.outputs.map(({ name }) => name), REJECTED]) {
        const difference = await compareRows(
          previewer,
          [before, after],
          { step, earlierStep, port },
          { rows: wanted.sample, fresh: true },
        );
        const { changes } = difference;
        if (port === REJECTED && changes.rows.added + changes.rows.removed === 0) continue;
        const lines = difference.page(0, wanted.shown * 2, true);
        const starts = lines.flatMap(({ change }, at) => (change === "after" ? [] : at));
        reviewed.push({ step, port, changes, lines: lines.slice(0, starts[wanted.shown]) });
      }
    } catch (error) {
      reviewed.push({ step, error: redact(messageOf(error)) });
    }
  }
  return reviewed;
}

/** Nothing, if the versions differ only in their spelling, comments or layout. Only comparing rows runs anything. */
export async function review(versions: Versions, { inputs, rows }: ReviewOptions = {}): Promise<Review | undefined> {
  if (versions.after.bytes && versions.before.bytes?.equals(versions.after.bytes)) return undefined;
  const [earlier, later] = [await draftOf(versions.before), await draftOf(versions.after)];
  const { file, flow } = (later ?? earlier)!;
  const [before, after] = [earlier, later].map((draft) => ({
    file,
    flow: draft?.flow ?? emptyFlow(flow.kind, flow.name),
    inputs,
  }));
  const { drawing: _, ...comparison } = await compareFlows(before.flow, after.flow);
  const isInBoth = earlier && later;
  if (isInBoth && Object.values(comparison).every((list) => list.length === 0)) return undefined;
  const names = laterNames(before.flow, after.flow);
  return {
    flow: versions.name,
    from: versions.before.label,
    to: versions.after.label,
    difference: isInBoth ? "changed" : later ? "added" : "removed",
    ...comparison,
    affected: isInBoth ? await affectedDownstream(before, after, names) : [],
    rows: isInBoth && rows && flow.kind === "transformation" ? await reviewRows(before, after, names, rows) : [],
  };
}
