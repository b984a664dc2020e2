import type { StepType } from "../../../shared/analysis.ts";
import type { Hop, Position, Settings } from "../../../shared/flow.ts";
import { freeName } from "../../../shared/graph.ts";
import type { Choice } from "../../controls/commands/picker.tsx";
import { pick } from "../../controls/commands/picker.tsx";
import { activeDocument, currentSelection, editFlow, selectStep } from "../../state/flows/tabs.ts";
import { stepTypes } from "../../state/flows/step-types.ts";
import { useLayout } from "../../state/window/layout.ts";
import { offeredTypes, searchWords } from "./offered.ts";
import { StepIcon } from "../../controls/basics/index.ts";
import { nextOutput } from "./connecting.ts";
import { addStep, makeHop, splice } from "./edits.ts";
import { joinFrameAround } from "./group-edits.ts";
import type { Point } from "../../state/flows/geometry.ts";
import { cardAround, cardBox, PITCH, stepAt } from "../../state/flows/geometry.ts";
import { focusCanvas, hopAt, toScreen, view, visibleMiddle } from "./view.ts";

/** Where a new step goes, and what it is joined to. */
export interface Placing {
  position: Position;
  after?: Pick<Hop, "from" | "output">;
  before?: string;
  into?: Hop;
}

/** A step's ports are known only once it is in a flow, so until then its group stands for them. */
const takesRows = (type: StepType) => type.group !== "input";

function placingAfter(from: string): Placing {
  const [x, y] = activeDocument()!.flow.layout[from];
  return { position: [x + PITCH.x, y], after: { from, output: nextOutput(from) } };
}

/** At a point: into the hop that runs there, or after the step that stands there. */
export function placingAt(point: Point): Placing {
  const step = stepAt(activeDocument()!.flow, point);
  return step === undefined ? { position: cardAround(point), into: hopAt(point) } : placingAfter(step);
}

/** With no pointer to go by: after the selected step, into the selected hop, or else where there is room. */
export function placingBySelection(): Placing {
  const { steps, hops } = currentSelection();
  const { flow } = activeDocument()!;
  if (steps.length === 1) return placingAfter(steps[0]);
  if (hops.length === 1) return { position: flow.layout[hops[0].to], into: hops[0] };
  return { position: flow.steps.length === 0 ? [40, 40] : cardAround(visibleMiddle()) };
}

export const placingNow = () => (view.pointer ? placingAt(view.pointer) : placingBySelection());

/** Adds a step and selects it. Gives its name. */
export function place(type: StepType, placing: Placing, given: { name?: string; settings?: Settings } = {}): string {
  const { flow: current } = activeDocument()!;
  const name = freeName(current, given.name ?? type.label);
  const { after, into } = takesRows(type) ? placing : ({} as Placing);
  // A source that was asked for after a step starts a row of its own.
  const position = placing.after && !after ? current.layout[placing.after.from] : placing.position;
  editFlow(
    (flow) => {
      addStep(flow, { name, type: type.type, settings: given.settings ?? {} }, position);
      if (into) splice(flow, into, name);
      if (after) flow.hops.push(makeHop({ ...after, to: name }));
      if (placing.before !== undefined) flow.hops.push({ from: name, to: placing.before });
      joinFrameAround(flow, name);
    },
    { merge: `add ${name}` },
  );
  useLayout.setState({ right: true });
  selectStep(name);
  focusCanvas();
  return name;
}

const joinedTo = (placing: Placing) => placing.after?.from ?? placing.into?.from;

/** After another step, sources come last. */
export function stepTypeChoices(placing: Placing): Choice[] {
  const rank = (type: StepType) => Number(joinedTo(placing) !== undefined && !takesRows(type));
  return offeredTypes(stepTypes(), activeDocument()!.flow.kind)
    .sort((one, other) => rank(one) - rank(other))
    .map((type) => ({
      label: type.label,
      words: searchWords(type),
      icon: <StepIcon type={type} size={20} />,
      hint: type.group,
      run: () => place(type, placing),
    }));
}

/** Asks which step to add, in a list at the place where it will go. */
export function quickAdd(placing: Placing, typed = ""): Promise<void> {
  const label = joinedTo(placing) === undefined ? "Add a step" : `Add a step after ${joinedTo(placing)}`;
  return pick({ label, typed, at: toScreen(cardBox(placing.position)), items: stepTypeChoices(placing) });
}
