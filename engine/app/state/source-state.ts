import type { RunInputs } from "../../../shared/run.ts";
import type { SourceState, StateChange } from "../../../shared/state.ts";
import type { LogSink } from "../../base/logger.ts";
import { Logger } from "../../base/logger.ts";
import type { FlowPlan } from "../../runtime/planning/plan.ts";
import { planFlow } from "../../runtime/planning/plan.ts";
import { alwaysLook } from "../../runtime/planning/plan-step.ts";
import { plannedWrites } from "../../runtime/planning/planned-writes.ts";
import { addingSlots, labels, nextMove } from "../../runtime/positions/positions.ts";
import type { PositionedSource } from "../../runtime/positions/stored-position.ts";
import { chooseSource, readPositions } from "../../runtime/positions/stored-position.ts";
import { SharedThings } from "../../runtime/transformations/shared-things.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { openScope } from "../../sdk/environment/run-scope.ts";
import { loadPlugins } from "../plugins/load.ts";
import { hidePasswords } from "../runs/run-passwords.ts";

export interface StateOptions extends RunInputs {
  /** Is told when a change has to wait for a run. */
  onLog?: LogSink;
}

/** Plans a flow, and finds its positions as a run would. Unless it only reads, it waits for its turn like one. */
async function withPositions<Result>(
  loaded: LoadedFlow,
  { onLog = () => {}, ...inputs }: StateOptions,
  readOnly: boolean,
  work: (sources: PositionedSource[], plan: FlowPlan) => Promise<Result>,
): Promise<Result> {
  const { flow } = loaded;
  if (flow.kind === "job") throw new Error(`${flow.name} is a job. Name the transformation that has the cursor`);
  const environment = createEnvironment(loaded, inputs);
  await hidePasswords(flow, environment, passwordVariables(loaded));
  await loadPlugins(loaded.project);
  const plan = await planFlow(flow, { environment, ask: alwaysLook });
  const fault = plan.problems.find(({ severity }) => severity === "error");
  if (fault) throw new Error(fault.step === undefined ? fault.message : `${fault.step}: ${fault.message}`);
  const log = new Logger(onLog, "minimal", flow.name);
  const shared = new SharedThings();
  const writes = () => plannedWrites([...plan.steps.values()]);
  openScope(environment, { log, signal: new AbortController().signal, shared, writes });
  try {
    return await work(await readPositions(plan, { environment, readOnly }), plan);
  } finally {
    await shared.close(log);
  }
}

function statesOf(source: PositionedSource): SourceState[] {
  return source.slots.map(({ target, stored, value, isEmptied, similar, doubt }) => ({
    step: source.owner.step,
    target: target.label,
    ...(value === undefined
      ? { summary: isEmptied ? "nothing, as the table is empty" : "nothing yet" }
      : { ...source.position.describe(value), savedAt: stored!.savedAt }),
    problem: doubt,
    addsRows: target.adds,
    canSet: source.position.parse !== undefined,
    canAdopt: similar?.value !== undefined,
  }));
}

/** How far each source that reads only what is new has been loaded into each of its targets. */
export const listState = (loaded: LoadedFlow, options: StateOptions = {}): Promise<SourceState[]> =>
  withPositions(loaded, options, true, async (sources) => sources.flatMap(statesOf));

/** Values are spelt as numbers, or as times in ISO 8601. */
const isBefore = (one = "", other = "") =>
  Number.isNaN(Number(one) - Number(other)) ? one < other : Number(one) < Number(other);

function refuseDoubling(plan: FlowPlan, source: PositionedSource, to: StateChange["to"]): void {
  const { position } = source;
  const wanted = typeof to === "object" && position.parse && position.describe(position.parse(to.value));
  const doubled = addingSlots(plan, source).filter(
    ({ value }) =>
      value !== undefined && (to === "start" || (wanted && isBefore(wanted.value, position.describe(value).value))),
  );
  if (doubled.length > 0)
    throw new Error(
      `The next run would add rows to ${labels(doubled)} a second time. Delete the rows there that will be read again, ` +
        "and say so with --removed (removed: true in the library)",
    );
}

function stage(source: PositionedSource, to: StateChange["to"]): void {
  const { slots, position, owner } = source;
  if (to === "adopt") {
    const adopting = slots.filter(({ similar }) => similar?.value !== undefined);
    if (adopting.length === 0)
      throw new Error(`There is no earlier ${position.kind} that "${owner.step}" could take over`);
    for (const slot of adopting) {
      const { value, moves, hasRows } = slot.similar!;
      slot.stage({ value, moves, hasRows }, true);
    }
  } else if (to === "start") for (const slot of slots) slot.stage({ moves: 0 });
  else if (!position.parse) throw new Error(`The position of "${owner.step}" can only be reset`);
  else {
    const value = position.parse(to.value);
    for (const slot of slots) slot.stage({ value, moves: nextMove(source) });
  }
}

/** Changes a source's position in all its targets, and gives its states afterwards. */
export async function changeState(loaded: LoadedFlow, { step, to, removed }: StateChange, options: StateOptions = {}) {
  const changed = await withPositions(loaded, options, false, async (sources, plan) => {
    const source = chooseSource(sources, step);
    if (!removed) refuseDoubling(plan, source, to);
    stage(source, to);
    for (const { target } of source.slots) await (target.session?.commit() ?? target.file!.commitWith([], () => {}));
    return source.owner.step;
  });
  return (await listState(loaded, options)).filter((state) => state.step === changed);
}
