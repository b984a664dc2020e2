import { isDeepStrictEqual } from "node:util";
import type { Field } from "../../../shared/fields.ts";
import { MAIN } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { hasIndependentRows } from "../../sdk/plan-traits.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { FlowPlan, PlannedStep } from "./plan.ts";
import { rejectedFieldsOf } from "./plan.ts";

const linksOf = (plan: FlowPlan) => [...plan.steps.values()].flatMap(({ outgoing }) => outgoing);

/** The steps that retried rows pass, and the steps that fill their side inputs. */
export function scopeOf(plan: FlowPlan, start: string, goesOn = true) {
  const links = linksOf(plan);
  const passed = new Set([start, ...(goesOn ? reachable(links, start, "downstream") : [])]);
  const sideLinks = links.filter((link) => passed.has(link.to) && link.input !== MAIN);
  const helping = new Set(sideLinks.flatMap(({ from }) => [from, ...reachable(links, from, "upstream")]));
  return { passed, helping, sideLinks };
}

const shape = (fields: readonly Field[]) => fields.map(({ name, type }) => [name, type]);

export const rejectsSuchRows = (planned: PlannedStep, fields: readonly Field[]) =>
  isDeepStrictEqual(shape(fields), shape(rejectedFieldsOf(planned)));

export const takesRowsAgain = (plan: StepPlan) => (plan.rejectedFields ? !plan.lacksRetry : plan.kind !== "source");

function whyNotThrough(plan: StepPlan): string | undefined {
  const { kind, whyNoLateRows, whyNoRetry = whyNoLateRows } = plan;
  if (whyNoRetry) return whyNoRetry;
  if (kind === "gathering") return "works on all rows together";
  return kind === "ordered" && !hasIndependentRows(plan) ? "depends on the rows that came before" : undefined;
}

/** Why sending only some rows on from a step would give another result than a full run, if it would. */
export function whyNoRetry(plan: FlowPlan, start: string, fields: readonly Field[]): string | undefined {
  const first = plan.steps.get(start);
  if (!first?.plan) return first?.active ? `"${start}" has a problem` : `"${start}" is no longer part of the flow`;
  if (!rejectsSuchRows(first, fields)) return `The fields that reach "${start}" have changed`;
  if (!takesRowsAgain(first.plan)) return `"${start}" cannot take single rows again`;
  const { passed, helping, sideLinks } = scopeOf(plan, start);
  for (const [name, { plan: stepPlan }] of plan.steps) {
    if (!passed.has(name) && !helping.has(name)) continue;
    if (!stepPlan) return `"${name}" has a problem`;
    const reason = passed.has(name)
      ? whyNotThrough(stepPlan)
      : stepPlan.effects && "would have to run again, and it writes";
    if (reason) return `"${name}" ${reason}`;
  }
  const side = sideLinks.find(({ from }) => passed.has(from));
  return side && `The rows go to the ${side.input} input of "${side.to}", which the rows already done would need too`;
}
