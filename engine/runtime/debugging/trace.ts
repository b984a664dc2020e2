import type { Intervention, RowTrace, Trace, TraceOrigin, TraceQuery, TraceStop } from "../../../shared/debug.ts";
import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Flow } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { accountingOf, mergesRows } from "../../sdk/plan-traits.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import type { ReplayOptions, Sighting, Sightings } from "./replay.ts";
import { replay } from "./replay.ts";
import type { RunFacts } from "./trace-doubts.ts";
import { addsUnknownFields, doubtOfChoice, doubtsOf, serverReaders, stepsAfter } from "./trace-doubts.ts";
import { verdictOf } from "./trace-verdict.ts";

/** The run that is asked about. What it recorded counts for more than what the replay does. */
interface TracedRun extends RunFacts {
  /** The row as the step rejected it, if it did. */
  rejection(step: string, origin: TraceOrigin): Pick<TraceStop, "fields" | "rows" | "reason"> | undefined;
}

export interface TraceOptions extends ReplayOptions {
  run?: TracedRun;
}

function changedFields({ fields, rows }: Sighting, before: Sighting | undefined): string[] {
  const differs = (field: Field, index: number) => {
    const earlier = findField(before!.fields, field.name);
    return earlier < 0 || before!.rows[0][earlier] !== rows[0][index];
  };
  return before ? fields.filter(differs).map(({ name }) => name) : [];
}

const emptyStop = (step: string) => ({ step, fields: [], rows: [], changed: [] });

/** Of a row that went into a step, and was not seen to come out. */
function lastStop({ step: { name }, plan }: PlannedStep, isMain: boolean): TraceStop {
  const stop = emptyStop(name);
  if (!plan) return { ...stop, fate: "not-run" };
  if (["replaces", "delegates"].includes(accountingOf(plan)))
    return { ...stop, fate: "unknown", reason: "that step makes new rows, and does not tell which it used" };
  return { ...stop, fate: !isMain ? "looked-up" : mergesRows(plan) ? "merged" : "filtered" };
}

function seenStop({ step, plan, outgoing, outputs }: PlannedStep, seen: Sighting, before?: Sighting): TraceStop {
  const { port, fields, rows, reason, written } = seen;
  const ends = !outgoing.some(({ output }) => output === port);
  const passed =
    plan?.effects && ends ? "written" : plan?.kind === "gathering" && mergesRows(plan) ? "merged" : "passed";
  return {
    step: step.name,
    fields,
    rows,
    reason,
    output: outputs.length > 1 && port !== REJECTED ? port : undefined,
    changed: changedFields(seen, before),
    fate: reason ? "rejected" : written ? passed : "filtered",
  };
}

/** What the debugger did to the row at a step, in place of what the replay did. */
function interventionStop({ act, step }: Intervention, seen: Sighting | undefined): TraceStop {
  const stop = { ...emptyStop(step), fields: seen?.fields ?? [], rows: seen?.rows ?? [], recorded: true };
  if (act === "edited") return { ...stop, fate: "unknown", reason: "it was edited there in the debugger" };
  if (stop.rows.length < 2) return { ...stop, fate: "skipped" };
  return { ...stop, fate: "unknown", reason: "one of the rows made from it was skipped there in the debugger" };
}

const isSameOrigin = (one: TraceOrigin | undefined, other: TraceOrigin) =>
  (["step", "label", "file", "position"] as const).every((key) => one?.[key] === other[key]);

/** What the run recorded of a row at a step. */
function recordedStop(run: TracedRun, step: string, origin: TraceOrigin, before?: Sighting, after?: Sighting) {
  const rejection = run.rejection(step, origin);
  if (rejection) return { ...emptyStop(step), ...rejection, fate: "rejected", recorded: true } satisfies TraceStop;
  const done = run.interventions?.findLast(
    (each) => each.act !== "settings" && each.step === step && isSameOrigin(each.origin, origin),
  );
  return done && interventionStop(done, done.leaving ? after : before);
}

interface Followed {
  plan: FlowPlan;
  doubts: Map<string, string>;
  run: TracedRun | undefined;
  /** Undefined if it may have meant another row in the run. */
  origin: TraceOrigin | undefined;
}

function follow(sightings: Sightings, { plan, doubts, run, origin }: Followed): TraceStop[] {
  const stops: TraceStop[] = [];
  /** The steps that the row did not get past in the run, or not as it does in the replay. */
  const cut = new Set<string>();
  const ownDoubts = new Map(doubts);
  for (const [name, planned] of plan.steps) {
    const arrivals = planned.incoming.flatMap((link) => {
      const seen = cut.has(link.from) ? undefined : sightings.get(link.from)?.find(({ port }) => port === link.output);
      return seen ? [{ link, seen }] : [];
    });
    const before = arrivals.find(({ link }) => link.input === MAIN)?.seen;
    const isCutOff = arrivals.length === 0 && planned.incoming.some(({ from }) => cut.has(from));
    const own = isCutOff ? [] : (sightings.get(name) ?? []);
    const recorded = run && origin && recordedStop(run, name, origin, before, own[0]);
    const replayed = own.map((seen) => seenStop(planned, seen, before));
    const agreed = recorded?.fate === "rejected" && replayed.find(({ fate }) => fate === "rejected");
    if (agreed) Object.assign(agreed, recorded);
    else if (recorded) {
      const isOneOfSeveral = recorded.fate === "rejected" && (before?.rows.length ?? 0) > 1;
      stops.push(recorded);
      if (isOneOfSeveral) stops.push({ ...emptyStop(name), fate: "unknown", reason: "several rows were made from it" });
    }
    if (isCutOff || (recorded && !agreed)) {
      cut.add(name);
      continue;
    }
    if (own.length === 0 && arrivals.length > 0) replayed.push(lastStop(planned, before !== undefined));
    for (const stop of replayed.filter((each) => !each.recorded)) {
      const rejectsAnew = run && origin && stop.fate === "rejected" && `the run did not reject it at "${name}"`;
      stop.doubt = ownDoubts.get(name) ?? (rejectsAnew || doubtOfChoice(planned, stop, plan, run !== undefined));
      for (const later of stop.doubt ? stepsAfter(plan, name) : []) ownDoubts.set(later, stop.doubt!);
    }
    stops.push(...replayed);
  }
  return stops;
}

function caveatsOf(plan: FlowPlan, run: TracedRun | undefined): string[] {
  const steps = [...plan.steps.values()];
  return [
    ...(run ? serverReaders(plan) : []).map(
      ({ step }) => `"${step.name}" was read again, and its rows may have changed since the run.`,
    ),
    ...steps
      .filter(addsUnknownFields)
      .map(({ step }) => `"${step.name}" changes things and was not run: its new fields are null.`),
    ...steps
      .filter(({ active, plan: own }) => active && !own && run?.start === undefined)
      .map(({ step }) => `"${step.name}" has a problem and could not be replayed.`),
  ];
}

/** Follows rows through a flow, by replaying it without writing anything. */
export async function traceRows(flow: Flow, query: TraceQuery, options: TraceOptions): Promise<Trace> {
  const { run } = options;
  const { run: replayed, traced, more } = await replay(flow, query, options);
  const plan = replayed.plan!;
  const { doubts, changedSources } = await doubtsOf(replayed, run);
  const [firstDoubt] = doubts.values();
  const readers = run ? serverReaders(plan).map(({ step }) => step.name) : [];
  const rows = [...traced].map(([number, sightings]): RowTrace => {
    const origin = replayed.sources.find(number);
    // In a source that has changed, another row may stand at the position.
    const hasMoved = origin !== undefined && changedSources.has(origin.step);
    const trusted = hasMoved && "field" in query ? undefined : origin;
    const stops = follow(hasMoved && trusted ? new Map() : sightings, { plan, doubts, run, origin: trusted });
    return { origin, stops, verdict: verdictOf(stops, plan, origin && doubts.get(origin.step), readers) };
  });
  const unseen = rows.length === 0 && (firstDoubt ?? (readers.length > 0 && `"${readers[0]}" may give other rows now`));
  return {
    rows,
    more,
    caveats: caveatsOf(plan, run),
    doubt: unseen ? `Whether the run had such a row cannot be known, as ${unseen}.` : undefined,
  };
}
