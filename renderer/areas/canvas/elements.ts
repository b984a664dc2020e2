import type { Edge, Node, NodeHandle } from "@xyflow/react";
import { Position as Side } from "@xyflow/react";
import type { Analysis } from "../../../shared/analysis.ts";
import type { Flow, Hop, Note, Step } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { hopKey } from "../../../shared/graph.ts";
import type { Selection } from "../../state/flows/selection.ts";
import { inputOf, outputOf, portsOf } from "./edits.ts";
import type { Box, Point } from "../../state/flows/geometry.ts";
import { CARD, cardsOf, noteBox } from "../../state/flows/geometry.ts";
import { besideRejectedDot, cardsNear, route } from "./route.ts";
import { placeOfBranch } from "../jobs/branch-order.ts";

/** What else the analysis says of a step, its card asks for itself, so that cards out of sight cost nothing. */
interface Card extends Record<string, unknown> {
  step: Step;
  outputs: string[];
  /** Whether it has the output for failing rows. */
  rejects: boolean;
}

export type StepNode = Node<Card, "step">;
export type NoteNode = Node<{ note: Note; index: number }, "note">;
export type ViewNode = StepNode | NoteNode;
export type HopEdge = Edge<{ hop: Hop; points: Point[]; label: string; output: string; active: boolean }, "hop">;

/** Where things are while they are dragged or resized, by node id. */
export type Moving = Record<string, Partial<Box>>;

export const stepId = (name: string) => `step:${name}`;
export const noteId = (index: number) => `note:${index}`;
export const stepOfId = (id: string) => (id.startsWith("step:") ? id.slice(5) : undefined);
export const noteOfId = (id: string) => (id.startsWith("note:") ? Number(id.slice(5)) : undefined);

export const isActive = ({ name, disabled }: Step, analysis: Analysis | undefined) =>
  !disabled && analysis?.steps[name]?.active !== false;

const LANE = 16;

export const outputHeight = (index: number, count: number) => (CARD.height * (index + 1)) / (count + 1);

/** Given in advance, so that React Flow need not draw a card to find them. Ports go by number, since any text may name one. */
function handlesOf({ outputs }: Card): NodeHandle[] {
  const right = outputs.map((_, index): NodeHandle => {
    return {
      id: String(index),
      type: "source",
      position: Side.Right,
      x: CARD.width,
      y: outputHeight(index, outputs.length),
    };
  });
  return [
    ...right,
    { id: REJECTED, type: "source", position: Side.Bottom, x: CARD.width / 2, y: CARD.height },
    { id: MAIN, type: "target", position: Side.Left, x: 0, y: CARD.height / 2 },
  ];
}

const placed = ({ x, y, width, height }: Box) => ({ position: { x, y }, width, height, measured: { width, height } });

/** Gives the element of the last round wherever its signs are the same, so that React Flow redraws only what changed. */
function createCache() {
  let [last, next] = [new Map<string, [unknown[], unknown]>(), new Map<string, [unknown[], unknown]>()];
  return {
    keep<Element>(id: string, signs: unknown[], make: () => Element, isStale?: () => boolean): Element {
      const kept = last.get(id);
      const holds = kept?.[0].every((sign, index) => sign === signs[index]) && !isStale?.();
      const element = holds ? (kept![1] as Element) : make();
      next.set(id, [signs, element]);
      return element;
    },
    endRound() {
      [last, next] = [next, new Map()];
    },
  };
}

function labelOf(analysis: Analysis | undefined, hop: Hop, dealt: boolean, place?: number): string {
  const output = outputOf(analysis, hop);
  const input = inputOf(analysis, hop);
  const named = [
    place,
    output !== MAIN && output,
    input !== MAIN && input,
    dealt && output !== REJECTED && "round-robin",
  ];
  return named.filter(Boolean).join(" · ");
}

/** Makes the function that turns a flow into React Flow's nodes and edges. */
export function createElements() {
  const { keep, endRound } = createCache();
  let earlier = new Set<Box>();
  return (flow: Flow, analysis: Analysis | undefined, selection: Selection, moving: Moving) => {
    const boxes = flow.steps.map(({ name }) =>
      keep(`box ${name}`, [flow.layout[name], moving[stepId(name)]], () => ({
        ...cardsOf(flow, [name])[0],
        ...moving[stepId(name)],
      })),
    );
    const present = new Set(boxes);
    const moved = [...boxes.filter((box) => !earlier.has(box)), ...[...earlier].filter((box) => !present.has(box))];
    earlier = present;
    const indexOf = new Map(flow.steps.map(({ name }, index) => [name, index]));
    const chosen = new Set([
      ...selection.steps.map(stepId),
      ...selection.notes.map(noteId),
      ...selection.hops.map(hopKey),
    ]);

    const notes = flow.notes.map((note, index) => {
      const id = noteId(index);
      return keep(id, [note, moving[id], chosen.has(id)], (): NoteNode => {
        const box = placed({ ...noteBox(note), ...moving[id] });
        return {
          id,
          type: "note",
          ariaLabel: "Note",
          data: { note, index },
          selected: chosen.has(id),
          zIndex: -1,
          ...box,
        };
      });
    });

    const steps = flow.steps.map((step, index) => {
      const [id, box, { name }] = [stepId(step.name), boxes[index], step];
      const outputs = portsOf(analysis, name, "outputs").map((port) => port.name);
      const signs = [step, outputs.length, ...outputs];
      const data = keep(`data ${id}`, signs, (): Card => ({ step, outputs, rejects: flow.kind === "transformation" }));
      return keep(id, [data, box.x, box.y, chosen.has(id)], (): StepNode => {
        return {
          id,
          type: "step",
          ariaLabel: name,
          data,
          selected: chosen.has(id),
          handles: handlesOf(data),
          ...placed(box),
        };
      });
    });

    const twins = new Map<string, number>();
    const hops = new Map(
      flow.hops.filter((hop) => indexOf.has(hop.from) && indexOf.has(hop.to)).map((hop) => [hopKey(hop), hop]),
    );
    const edges = [...hops].map(([id, hop]) => {
      const [from, to] = [indexOf.get(hop.from)!, indexOf.get(hop.to)!];
      const pair = from < to ? `${from} ${to}` : `${to} ${from}`;
      const twin = twins.get(pair) ?? 0;
      twins.set(pair, twin + 1);
      const output = outputOf(analysis, hop);
      const isSide = inputOf(analysis, hop) !== inputOf(analysis, { ...hop, input: undefined });
      const isBranch = output !== outputOf(analysis, { ...hop, output: undefined });
      const lane = Math.ceil(twin / 2) * (twin % 2 ? LANE : -LANE);
      const manner = isSide ? "side" : isBranch ? "branch" : "main";
      const label = labelOf(analysis, hop, Boolean(flow.steps[from].roundRobin), placeOfBranch(flow, hop)?.place);
      const active = !hop.disabled && isActive(flow.steps[from], analysis) && isActive(flow.steps[to], analysis);
      let points: Point[] | undefined;
      const make = (): HopEdge => ({
        id,
        type: "hop",
        source: stepId(hop.from),
        target: stepId(hop.to),
        ariaLabel: `Hop from ${hop.from} to ${hop.to}`,
        selected: chosen.has(id),
        data: {
          hop,
          label,
          output,
          active,
          // A hop that is out of sight is never routed.
          get points() {
            if (points) return points;
            points = route(boxes[from], boxes[to], boxes, manner, lane);
            if (isBranch && output !== REJECTED) points = besideRejectedDot(points, boxes[from], boxes[to]);
            return points;
          },
        },
      });
      const isDisturbed = () => moved.length > 0 && cardsNear(boxes[from], boxes[to], moved).length > 0;
      return keep(id, [hop, boxes[from], boxes[to], manner, lane, label, active, chosen.has(id)], make, isDisturbed);
    });
    endRound();
    return { nodes: [...notes, ...steps], edges };
  };
}
