import { findField } from "../../../../shared/fields.ts";
import type { Flow, Step } from "../../../../shared/flow.ts";
import { MAIN, REJECTED, withStepChanged } from "../../../../shared/flow.ts";
import { defaultPort, inFlowOrder, reachable } from "../../../../shared/graph.ts";
import type { Rename } from "../../../../shared/renames.ts";
import type { PlanOptions } from "../../../runtime/planning/plan-step.ts";
import { whyNotFollowed, whyNotLinedUp, whyNotSame } from "./checks.ts";
import { followInStep } from "./follow-in-step.ts";
import type { PortNames } from "./name-map.ts";
import { NameMap, noNames } from "./name-map.ts";
import type { ObservedPlan, ObservedStep } from "./observed-plan.ts";
import { observePlan, textsOf } from "./observed-plan.ts";

const NOT_KNOWN = "has fields that are not known until the project is trusted and its sources have answered";

/**
 * Carries new names down a flow. A renaming moves no field, so a field is known by its position: each step's settings
 * are rewritten for the names that now arrive, and the step is planned again, to check that it does the same and to learn
 * the names that leave. A step that cannot be planned, as it has an error or is disabled, is taken to pass its fields on.
 */
export class Renaming {
  flow: Flow;
  refusal: string | undefined;
  readonly renames: Rename[] = [];
  readonly #before: ObservedPlan;
  #after: ObservedPlan;
  readonly #options: PlanOptions;
  readonly #leaving = new Map<string, PortNames>();

  constructor(flow: Flow, before: ObservedPlan, options: PlanOptions) {
    this.flow = flow;
    this.#before = before;
    this.#after = before;
    this.#options = options;
  }

  /** Gives the step as it is planned after this change. */
  async set(name: string, change: Partial<Step>): Promise<ObservedStep> {
    const { step } = this.#after.get(name)!;
    if (JSON.stringify({ ...step, ...change }) !== JSON.stringify(step)) {
      this.flow = withStepChanged(this.flow, name, change);
      this.#after = await observePlan(this.flow, this.#options);
    }
    return this.#after.get(name)!;
  }

  refuse({ step }: ObservedStep, reason: string | undefined): void {
    this.refusal ??= reason && `"${step.name}" ${reason}`;
  }

  /** Notes the names that leave a step. `assumed` stands in where its fields cannot be compared. */
  leave(was: ObservedStep, assumed: NameMap): void {
    const { name: step } = was.step;
    if (was.active && !was.plan) {
      const chain = [step, ...reachable(this.flow.hops, step, "upstream")];
      if (!chain.some((name) => this.#before.get(name)?.error)) this.refuse(was, NOT_KNOWN);
    }
    const leaving: PortNames = new Map();
    for (const port of [...was.outputs.map(({ name }) => name), REJECTED]) {
      const names = NameMap.between(was.outputFields[port], this.#after.get(step)!.outputFields[port]) ?? assumed;
      if (names.isEmpty) continue;
      leaving.set(port, names);
      this.renames.push({ of: "output", step, port, names: names.pairs });
    }
    this.#leaving.set(step, leaving);
  }

  async followDownstream(): Promise<void> {
    const { steps, hops } = this.flow;
    const names = steps.map(({ name }) => name);
    // Disabled hops may form a loop.
    const enabled = hops.filter(({ disabled }) => !disabled);
    for (const name of new Set([...inFlowOrder(names, hops), ...inFlowOrder(names, enabled)])) {
      const was = this.#before.get(name);
      const arriving = was && !this.#leaving.has(name) && this.#arriving(was);
      if (arriving) await this.#follow(was, arriving);
    }
  }

  /** Nothing if no hop brings a new name. */
  #arriving(was: ObservedStep): PortNames | undefined {
    const { name } = was.step;
    const links = was.active ? was.incoming : this.#hopsInto(was);
    const brought = links.flatMap(({ from, output, input }) => {
      const names = this.#leaving.get(from)?.get(output);
      return names ? { input, names } : [];
    });
    if (brought.length === 0) return undefined;
    const { inputFields } = this.#after.get(name)!;
    return new Map(
      brought.map(({ input, names }) => [input, NameMap.between(was.inputFields[input], inputFields[input]) ?? names]),
    );
  }

  #hopsInto({ step, inputs }: ObservedStep) {
    return this.flow.hops
      .filter(({ to }) => to === step.name)
      .map(({ from, output, input = defaultPort(inputs) }) => {
        return { from, input, output: output ?? defaultPort(this.#before.get(from)?.outputs ?? []) };
      });
  }

  async #follow(was: ObservedStep, arriving: PortNames): Promise<void> {
    const { name } = was.step;
    if (was.active) {
      this.refuse(was, whyNotLinedUp(was, this.#before, this.#after));
      this.refuse(was, whyNotFollowed(was, arriving));
    }
    // Whether a step replaces the incoming field of a name, or makes another one, shows only when it is planned.
    const mayReplace = !was.plan || textsOf(was, "expression", "script").length > 0;
    const attempt = async (madeToo: boolean) =>
      whyNotSame(was, await this.set(name, { settings: followInStep(was, arriving, madeToo) }), arriving);
    let reason = await attempt(mayReplace);
    if (reason && !mayReplace) reason = await attempt(true);
    this.refuse(was, reason);

    for (const [port, { pairs }] of arriving) this.renames.push({ of: "input", step: name, port, names: pairs });
    // Of two fields with one name, the main input's keeps it.
    const sides = [...arriving].flatMap(([port, { pairs }]) => (port === MAIN ? [] : pairs));
    const passing = sides.filter(([from]) => findField(was.inputFields[MAIN] ?? [], from) < 0);
    this.leave(was, NameMap.joined([arriving.get(MAIN) ?? noNames, new NameMap(passing)]));
  }
}
