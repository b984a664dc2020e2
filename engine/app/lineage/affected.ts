import { REJECTED } from "../../../shared/flow.ts";
import type { Place } from "./columns.ts";
import { unique } from "./columns.ts";
import type { FlowTrace, Rows } from "./tracer.ts";

interface Effect {
  step: string;
  /** Those whose values the step makes, changes or renames, or has a part in. `*` is those whose names are not known. */
  columns: string[];
  /** It also has a say in which rows there are, or in their order. */
  rows: boolean;
}

/** What a change of one step may change: in the rows that leave it and later steps, and in what is written. */
export function affectedBy(
  trace: FlowTrace,
  step: string,
): { steps: Effect[]; writes: (Effect & { dataset: string })[] } {
  const isIt = (place: Place) => place.file === trace.file && place.step === step;
  const effectOn = (name: string, all: Rows[], isOwn = false): Effect => ({
    step: name,
    columns: unique(
      all.flatMap(({ columns }) => columns.flatMap((each) => (isOwn || each.steps.some(isIt) ? each.name : []))),
    ),
    rows: isOwn || all.some(({ chosenBy }) => chosenBy.some(isIt)),
  });
  const counts = ({ columns, rows }: Effect) => rows || columns.length > 0;
  const passedOn = (outputs: Record<string, Rows>) =>
    Object.entries(outputs).flatMap(([port, rows]) => (port === REJECTED ? [] : rows));
  return {
    steps: Array.from(trace.steps, ([name, outputs]) => effectOn(name, passedOn(outputs))).filter(counts),
    writes: trace.accesses
      .filter(({ action }) => action === "writes")
      .map((write) => ({ ...effectOn(write.place.step, [write], isIt(write.place)), dataset: write.dataset.label }))
      .filter(counts),
  };
}
