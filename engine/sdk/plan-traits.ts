// What the engine asks of a plan of any kind.
import type { GatheringPlan, OrderedPlan, SinkPlan, StepPlan } from "./step.ts";

const goesRowByRow = (plan: StepPlan) => plan.kind === "ordered" || plan.kind === "sink";

/** It can be run again on the same rows, on any thread, with the same result. */
export const isPure = (plan: StepPlan) => plan.kind === "stateless" && !plan.effects;

export const hasIndependentRows = (plan: StepPlan) =>
  plan.kind === "stateless" || (goesRowByRow(plan) && plan.independentRows === true);

export const allowsCopies = (plan: StepPlan) => goesRowByRow(plan) && plan.copies === true;

export const mostRowsAtOnce = (plan: StepPlan) => (goesRowByRow(plan) ? plan.mostRows : undefined);

export const isPaced = (plan: StepPlan) => plan.kind !== "source" && plan.paced === true;

export const prepares = (plan: StepPlan): plan is (OrderedPlan | GatheringPlan | SinkPlan) & { prepare: object } =>
  "prepare" in plan && plan.prepare !== undefined;

export const openingOf = (plan: StepPlan) => (plan.kind === "source" || plan.kind === "sink" ? plan.opens : undefined);

export const positionOf = (plan?: StepPlan) => (plan?.kind === "source" ? plan.position : undefined);

/** A source has no input: all its rows are new. */
export const accountingOf = (plan: StepPlan) => (plan.kind === "source" ? "expands" : (plan.rows ?? "keeps"));

/** Rows that go in and do not come out have become part of those that do. */
export const mergesRows = (plan: StepPlan) => ["merges", "replaces"].includes(accountingOf(plan));
