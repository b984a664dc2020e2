import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import type { Backfill } from "../../../shared/state.ts";
import type { Logger } from "../../base/logger.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Outputs } from "../../sdk/outputs.ts";
import type { Json, Position } from "../../sdk/position.ts";
import type { FlowPlan } from "../planning/plan.ts";
import { rejectedFieldsOf } from "../planning/plan.ts";
import { withoutEffects } from "../planning/plan-step.ts";
import { whyNoRetry } from "../planning/retry-scope.ts";
import { Edits } from "./edits.ts";
import type { PositionedSource, Slot } from "./stored-position.ts";
import { chooseSource, othersOf, readPositions } from "./stored-position.ts";
import type { Target } from "./targets.ts";
import { stepsAfter } from "./targets.ts";

interface PositionOptions {
  environment: Environment;
  log: Logger;
  outputs: Outputs;
  backfill?: Backfill;
  /** Whether a step has taken any row. */
  hasRows(step: string): boolean;
}

/** One source's part in a run. */
interface Move {
  source: PositionedSource;
  position: Position;
  /** Those that get its rows, and do not have the new position yet. */
  waiting: Set<Slot>;
  moves: number;
  to?: Json;
}

const movesOf = ({ value, stored }: Slot) => (value === undefined ? 0 : stored!.moves);

/** The number of the move that follows all that the targets have. */
export const nextMove = ({ slots }: PositionedSource) => Math.max(...slots.map(({ stored }) => stored?.moves ?? 0)) + 1;

/** The targets that would hold twice the rows that a source reads again. */
export function addingSlots({ steps }: FlowPlan, { slots, position }: PositionedSource): Slot[] {
  const appends = (step: string) => !steps.get(step)!.plan!.whyNoRetry;
  return position.staging ? [] : slots.filter(({ target }) => target.adds && target.steps.some(appends));
}

export const labels = (slots: Slot[]) => slots.map(({ target }) => target.label).join(" and ");

const replacesRows = (slots: Slot[]) =>
  slots.some(({ target }) => !target.isForRejects) &&
  slots.every(({ target }) => target.isForRejects || !target.keepsOldRows);

const ofGoodRows = (slots: Slot[]) =>
  slots.flatMap(({ target: { label, keyed, isForRejects } }) => (isForRejects ? [] : [{ label, ...keyed }]));

/** The positions of a run's sources. Each is stored by the commit that stores its rows. */
export class Positions {
  readonly #edits: Edits[] = [];
  readonly #plan: FlowPlan;
  readonly #options: PositionOptions;
  readonly #moves = new Map<string, Move>();
  readonly #ended = new Set<string>();
  #catchesUp = false;
  /** Another run would take the place of what this one has written. */
  #replaces = false;

  private constructor(plan: FlowPlan, options: PositionOptions) {
    this.#plan = plan;
    this.#options = options;
  }

  /** Steps whose targets are ahead of the others get a plan that writes nothing. */
  static async open(plan: FlowPlan, options: PositionOptions): Promise<Positions> {
    const positions = new Positions(plan, options);
    const sources = await readPositions(plan, options);
    const backfilled = options.backfill && chooseSource(sources, options.backfill.step);
    for (const source of sources) {
      const doubt = source.slots.find((slot) => slot.doubt)?.doubt;
      if (doubt) throw new Error(doubt);
      if (positions.#followsLoad(source)) positions.#demandOneCommit(source);
      const move = source === backfilled ? positions.#backfillOf(source) : await positions.#moveOf(source);
      positions.#moves.set(source.owner.step, move);
      for (const slot of move.waiting) positions.#watch(slot, move);
    }
    if (!backfilled && positions.#coverAllWrites()) options.environment.commits.isRepeatable = true;
    return positions;
  }

  /** The run only brings targets level, and another can follow at once for the newer rows. */
  get hasMore(): boolean {
    return this.#catchesUp && !this.#replaces && this.#coverAllWrites();
  }

  get edits(): Edits[] {
    return this.#edits.filter(({ origins }) => origins.size > 0);
  }

  of(step: string): Position | undefined {
    return this.#moves.get(step)?.position;
  }

  /** Why rows that a step sets aside could never be loaded, if so. `inner` is for those of a sub-transformation. */
  whyLost(step: string, inner: boolean): string | undefined {
    const passing = [...this.#moves].find(
      ([name, { source, position }]) =>
        !source.position.takesMendedRows &&
        !position.backfill &&
        (name === step || stepsAfter(this.#plan, name).some((each) => each.step.name === step)),
    );
    if (!passing) return undefined;
    const [name, { source }] = passing;
    const reason = inner
      ? "it is in a sub-transformation"
      : whyNoRetry(this.#plan, step, rejectedFieldsOf(this.#plan.steps.get(step)!));
    return (
      reason &&
      `Set aside, the row would never be loaded: the ${source.position.kind} of "${name}" would pass it, and it cannot be ` +
        `retried, as ${reason[0].toLowerCase()}${reason.slice(1)}. Mend the row in its source, or give the step an error hop`
    );
  }

  /** A target has all its rows once its steps have ended. Its next commit then takes the position along. */
  stepEnded(step: string): void {
    this.#ended.add(step);
    for (const { source, waiting, moves, to } of this.#moves.values()) {
      for (const slot of waiting) {
        if (![source.owner.step, ...slot.target.steps].every((name) => this.#ended.has(name))) continue;
        waiting.delete(slot);
        const { steps, deleters } = slot.target;
        const isFilled = steps.some((name) => !deleters.includes(name) && this.#options.hasRows(name));
        const hasRows = (slot.stored?.hasRows && !slot.isEmptied) || isFilled;
        if (to !== undefined) slot.stage({ value: to, moves, hasRows });
      }
    }
  }

  /** Call it once all outputs have committed. */
  async committed(): Promise<void> {
    for (const [step, { source, to }] of this.#moves) {
      const [{ target }] = source.slots;
      if (target.steps.length === 0) await target.file!.commitWith([], () => {});
      if (to !== undefined)
        this.#options.log.forStep(step).basic(`Now loaded: ${source.position.describe(to).summary}`);
    }
    if (this.#catchesUp && !this.hasMore)
      this.#options.log.warn("The targets are level. The next run reads newer rows");
  }

  async #moveOf(source: PositionedSource): Promise<Move> {
    const { slots, owner, position: plan } = source;
    const log = this.#options.log.forStep(owner.step);
    const emptied = slots.filter(({ isEmptied }) => isEmptied);
    const [oldest, ...later] = slots.toSorted((a, b) => movesOf(a) - movesOf(b));
    const ahead = later.filter((slot) => movesOf(slot) > movesOf(oldest));
    const { value } = oldest;
    // Targets that go by keys can take the same rows again. Those that add rows must sit this run out.
    const next = ahead.some(({ target }) => target.adds) ? ahead[0] : undefined;
    const written = next ? slots.filter((slot) => !ahead.includes(slot)) : slots;
    if (emptied.length > 0) log.write("minimal", `Reading all rows, as there are none in ${labels(emptied)}`);
    else if (value === undefined)
      log.basic(`Reading all rows, as this source has no ${plan.kind} yet for ${oldest.target.label}`);
    else log.basic(`Already loaded: ${plan.describe(value).summary}`);
    const targets = slots.map(({ target }) => target);
    const edits = await Edits.of(this.#plan, owner.step, targets);
    if (edits) this.#edits.push(edits);
    if (next) {
      for (const { target } of ahead) this.#leaveOut(target, owner.step, written);
      log.write("minimal", `Bringing ${labels(written)} as far as ${labels(ahead)}, before any newer rows are read`);
      this.#catchesUp = true;
    }
    this.#replaces ||= Boolean(plan.staging);
    const move: Move = {
      source,
      waiting: new Set(written),
      moves: next ? movesOf(next) : nextMove(source),
      position: {
        value,
        until: next?.stored!.value,
        others: othersOf(source),
        targets: ofGoodRows(written),
        replacesRows: replacesRows(slots),
        checksRetries: stepsAfter(this.#plan, owner.step, REJECTED).every(({ plan }) => !plan?.effects || plan.inRetry),
        edits: edits?.origins,
        mustNotRepeat: slots.some(({ target }) => target.adds),
        moveTo: (to) => this.#moveTo(move, to),
      },
    };
    return move;
  }

  #followsLoad({ position }: PositionedSource): boolean {
    return Boolean(position.followsLoad && this.#options.environment.data.flow.resumable);
  }

  /** After a kill between two last commits, a target would have all its rows but no position, and get them again. */
  #demandOneCommit({ slots, owner, position }: PositionedSource): void {
    const sessions = new Set(slots.map(({ target }) => target.session));
    if (!slots.some(({ target }) => target.adds) || (sessions.size === 1 && !sessions.has(undefined))) return;
    throw new Error(
      `"${owner.step}" has a ${position.kind}, so a resumable flow can add its rows only to tables of one connection. ` +
        "Write to those, or turn off resumable",
    );
  }

  #movesAtMarkers({ source }: Move): boolean {
    return Boolean(source.position.movesAtMarkers && this.#options.environment.data.flow.resumable);
  }

  /** A resumable load commits only at markers, once all rows before them are written. */
  #moveTo(move: Move, value: Json): void {
    const isFirst = move.to === undefined;
    move.to = value;
    if (!this.#movesAtMarkers(move)) return;
    if (!isFirst) move.moves++;
    for (const slot of move.waiting) slot.stage({ value, moves: move.moves, hasRows: true });
  }

  #backfillOf(source: PositionedSource): Move {
    const backfill = this.#options.backfill!;
    const { slots, position, owner } = source;
    if (!position.parse) throw new Error(`"${owner.step}" cannot read a range again`);
    const adding = addingSlots(this.#plan, source);
    if (adding.length > 0 && !backfill.removed) {
      throw new Error(
        `A backfill would add rows to ${labels(adding)} a second time. Delete the range's rows there, and say so ` +
          "with --removed (a tick under Cursors in the window), or load with Insert or update",
      );
    }
    const [{ value }] = slots.toSorted((a, b) => movesOf(a) - movesOf(b));
    if (value === undefined) throw new Error(`"${owner.step}" has loaded nothing yet, so a plain run reads all`);
    const stays = {
      value,
      backfill,
      targets: ofGoodRows(slots),
      mustNotRepeat: slots.some(({ target }) => target.adds),
      moveTo() {},
    };
    return { source, position: stays, waiting: new Set(), moves: 0 };
  }

  /** Lets rows pass the steps of a target without being written. */
  #leaveOut({ steps, label }: Target, source: string, lagging: Slot[]): void {
    for (const name of steps) {
      const planned = this.#plan.steps.get(name)!;
      const input = planned.inputFields[MAIN] ?? [];
      const feedsLagging = stepsAfter(this.#plan, name).some(({ step }) =>
        lagging.some(({ target }) => target.steps.includes(step.name)),
      );
      const addsFields = planned.plan!.fields.length > input.length;
      if ((addsFields && feedsLagging) || this.#sourcesOf(name).some((each) => each !== source)) {
        throw new Error(
          `"${source}" has loaded ${label} further than ${labels(lagging)}, and "${name}" cannot be left out. ` +
            "Disable the hops to the targets that are ahead, and run once. Or set the cursor with samovar state",
        );
      }
      planned.plan = withoutEffects(planned.plan!, { input });
    }
  }

  /** Sees to it that the target's rows are committed with the position, and never without. */
  #watch(slot: Slot, move: Move): void {
    const { outputs } = this.#options;
    const { session, file, steps, adds, label } = slot.target;
    const { owner, position } = move.source;
    const check = () => {
      if (adds && move.waiting.has(slot) && this.#gotRows(slot.target))
        throw new Error(
          `Rows of ${label} would be committed before the ${position.kind} of "${owner.step}", as a step commits early`,
        );
    };
    for (const step of steps) {
      if (session) outputs.add(step, session);
      else {
        outputs.aroundFiles.set(step, (files, publish) => {
          this.#replaces ||= files.some(({ appends }) => !appends);
          return file!.commitWith(files, publish);
        });
      }
    }
    if (!session || !adds || this.#movesAtMarkers(move) || this.#followsLoad(move.source)) return;
    session.wholeLoads.add(owner.step);
    session.commitHooks.push(check);
  }

  #gotRows({ steps }: Target): boolean {
    return steps.some((step) => this.#options.hasRows(step));
  }

  /** The steps that the main rows of a step start at. */
  #sourcesOf(step: string): string[] {
    const links = [...this.#plan.steps.values()]
      .flatMap(({ outgoing }) => outgoing)
      .filter(({ input }) => input === MAIN);
    return [step, ...reachable(links, step, "upstream")].filter((name) => !links.some(({ to }) => to === name));
  }

  /** Whether running the flow again repeats nothing that it has committed. */
  #coverAllWrites(): boolean {
    const isCovered = (step: string) => (source: string) =>
      this.#moves.get(source)?.source.slots.some(({ target }) => target.steps.includes(step));
    return [...this.#plan.steps].every(
      ([name, { plan }]) => !plan?.effects || this.#sourcesOf(name).every(isCovered(name)),
    );
  }
}
