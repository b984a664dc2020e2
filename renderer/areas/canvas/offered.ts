import type { StepType } from "../../../shared/analysis.ts";
import type { FlowKind } from "../../../shared/flow.ts";

/** Every flow needs the first ones, so they are in sight without scrolling. Any other group follows these. */
const groups = ["control", "flows", "input", "output", "transform", "combine", "database", "files", "network", "flow"];

const rank = ({ group }: StepType) => (groups.includes(group) ? groups.indexOf(group) : groups.length);

export const offeredTypes = (types: StepType[], kind: FlowKind) =>
  types
    .filter((type) => !type.hidden && type.flowKind === kind)
    .sort((one, other) => rank(one) - rank(other) || one.group.localeCompare(other.group));

export const searchWords = ({ keywords, group }: StepType) => [...keywords, group];

/** The kind of data that a step carries while it is dragged from the palette. */
export const STEP_DRAG = "application/x-samovar-step";
