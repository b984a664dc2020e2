import type { Hop } from "../../../shared/flow.ts";
import { REJECTED } from "../../../shared/flow.ts";
import { hopKey } from "../../../shared/graph.ts";
import { activeDocument, editFlow } from "../../state/flows/tabs.ts";
import { showMenu } from "../../controls/basics/ask.tsx";
import { toast } from "../../controls/basics/index.ts";
import { inputOf, makeHop, outputOf, portsOf, whyNotHop } from "./edits.ts";
import type { Point } from "../../state/flows/geometry.ts";
import { cardsOf, middleOf, stepAt } from "../../state/flows/geometry.ts";
import { toScreen, view } from "./view.ts";

/** Adds a hop, or puts it in the place of another. If it may not be, the user is told why. */
export function putHop(wanted: Hop, replaced?: Hop): void {
  const { flow } = activeDocument()!;
  const hop = makeHop(wanted);
  const index = replaced ? flow.hops.findIndex((each) => hopKey(each) === hopKey(replaced)) : flow.hops.length;
  const refusal = whyNotHop({ ...flow, hops: flow.hops.toSpliced(index, 1) }, view.analysis, hop);
  if (refusal) toast(refusal, "error");
  else editFlow((draft) => (draft.hops[index] = hop));
}

/** Draws a hop to the step's free input. Where there is a choice of inputs, it asks. */
export function connect(hop: Hop, replaced?: Hop): void {
  const { flow } = activeDocument()!;
  const inputs = portsOf(view.analysis, hop.to, "inputs").map(({ name }) => name);
  const used = flow.hops.filter(({ to }) => to === hop.to).map((each) => inputOf(view.analysis, each));
  const free = inputs.filter((name) => !used.includes(name));
  if (inputs.length < 2 || free.length === 1) return putHop({ ...hop, input: free[0] ?? inputs[0] }, replaced);
  const items = inputs.map((input) => ({
    label: `To the ${input} input`,
    run: () => putHop({ ...hop, input }, replaced),
  }));
  showMenu(toScreen(middleOf(cardsOf(flow, [hop.to])[0])), items);
}

/** The first output with no hop yet, so that a filter's second hop takes the other rows. */
export function nextOutput(from: string): string | undefined {
  const outputs = portsOf(view.analysis, from, "outputs").map(({ name }) => name);
  const used = activeDocument()!
    .flow.hops.filter((hop) => hop.from === from)
    .map((hop) => outputOf(view.analysis, hop));
  return outputs.find((name) => !used.includes(name)) ?? outputs[0];
}

export function reconnect(hop: Hop, end: "from" | "to", point: Point): void {
  const step = stepAt(activeDocument()!.flow, point);
  if (step === undefined || step === hop[end]) return;
  if (end === "to") connect({ ...hop, to: step }, hop);
  else putHop({ ...hop, from: step, output: hop.output === REJECTED ? REJECTED : nextOutput(step) }, hop);
}

/** The other ports that a hop could use. */
export function portItems(hop: Hop) {
  const names = (step: string, side: "inputs" | "outputs") =>
    portsOf(view.analysis, step, side).map(({ name }) => name);
  const outputs = [...names(hop.from, "outputs"), ...(activeDocument()!.flow.kind === "job" ? [] : [REJECTED])];
  const item = (label: string, change: Partial<Hop>) => ({
    label,
    section: "ports",
    run: () => putHop({ ...hop, ...change }, hop),
  });
  return [
    ...outputs
      .filter((name) => name !== outputOf(view.analysis, hop))
      .map((output) => item(`From the ${output} output`, { output })),
    ...names(hop.to, "inputs")
      .filter((name) => name !== inputOf(view.analysis, hop))
      .map((input) => item(`To the ${input} input`, { input })),
  ];
}
