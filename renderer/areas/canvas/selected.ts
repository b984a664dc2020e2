import { groupsWithin } from "../../../shared/groups.ts";
import { activeDocument, currentSelection, hasFlow } from "../../state/flows/tabs.ts";
import { boxesOf } from "../../state/flows/geometry.ts";

// What the canvas's commands ask about the active flow and its selection.

export const flowNow = () => activeDocument()!.flow;
export const hasContent = () => hasFlow() && boxesOf(flowNow()).length > 0;
export const hasSteps = () => hasFlow() && flowNow().steps.length > 0;
export const stepCount = () => currentSelection().steps.length;

export const selectedSteps = (flow = activeDocument()?.flow) =>
  flow?.steps.filter(({ name }) => currentSelection().steps.includes(name)) ?? [];

/** A group is selected when all its steps are. */
export const selectedGroups = () => (hasFlow() ? groupsWithin(flowNow(), currentSelection().steps) : []);

/** The one group that the selection is, and nothing more. */
export const soleGroup = () =>
  selectedGroups().find(({ steps, collapsed }) => steps.length === stepCount() && (collapsed || steps.length > 1));

/** The groups that have any of the selected steps. */
export function touchedGroups() {
  const selected = new Set(currentSelection().steps);
  return activeDocument()?.flow.groups?.filter(({ steps }) => steps.some((name) => selected.has(name))) ?? [];
}

/** Hops that a box took in along with steps are not meant. */
export const selectedHops = () => (stepCount() > 0 ? [] : currentSelection().hops);
