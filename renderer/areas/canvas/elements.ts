import type { Edge, Node, NodeHandle } from "@xyflow/react";
import { Position as Side } from "@xyflow/react";
import type { Analysis } from "../../../shared/analysis.ts";
import type { Flow, Group, Hop, Note, Step } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { hopKey } from "../../../shared/graph.ts";
import type { Selection } from "../../state/flows/selection.ts";
import { inputOf, outputOf, portsOf } from "./edits.ts";
import type { Box, Point } from "../../state/flows/geometry.ts";
import { CARD, cardInPlaceOf, cardsOf, frameAround, noteBox, titleOf } from "../../state/flows/geometry.ts";
import { createWays } from "./ways.ts";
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
/** `height` is that of its frame. */
export type GroupNode = Node<{ group: Group; height: number; isJob: boolean; holdsSelection: boolean }, "steps">;
export type ViewNode = StepNode | NoteNode | GroupNode;
export type HopEdge = Edge<{ hop: Hop; points: Point[]; label: string; output: string; active: boolean }, "hop">;

/** Where things are while they are dragged or resized, by node id. */
export type Moving = Record<string, Partial<Box>>;

export const stepId = (name: string) => `step:${name}`;
export const noteId = (index: number) => `note:${index}`;
export const groupId = (name: string) => `group:${name}`;
export const groupOfId = (id: string) => (id.startsWith("group:") ? id.slice(6) : undefined);
export const stepOfId = (id: string) => (id.startsWith("step:") ? id.slice(5) : undefined);
export const noteOfId = (id: string) => (id.startsWith("note:") ? Number(id.slice(5)) : undefined);

export const isActive = ({ name, disabled }: Step, analysis: Analysis | undefined) =>
  !disabled && analysis?.steps[name]?.active !== false;

/** Hops keep off this much of a group's title, which leaves them the way into the top of its first card. */
const TITLE_WORDS = 92;

/** How far from the middle the hops between the same two cards run. */
const LANES = [0, 16, -16, 28, -28, 8, -8];

export const outputHeight = (index: number, count: number) => (CARD.height * (index + 1)) / (count + 1);

/** Given in advance, so that React Flow need not draw a card to find them. Ports go by number, since any text may name one. */
function handlesOf({ outputs }: Pick<Card, "outputs">): NodeHandle[] {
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
    keep<Element>(id: string, signs: unknown[], make: () => Element): Element {
      const kept = last.get(id);
      const holds = kept?.[0].every((sign, index) => sign === signs[index]);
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
  const waysAmong = createWays();
  return (flow: Flow, analysis: Analysis | undefined, selection: Selection, moving: Moving) => {
    const boxes = flow.steps.map(({ name }) =>
      keep(`box ${name}`, [flow.layout[name], moving[stepId(name)]], () => ({
        ...cardsOf(flow, [name])[0],
        ...moving[stepId(name)],
      })),
    );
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

    /** By step, the collapsed group that is drawn in its place. */
    const standIns = new Map<string, { id: string; box: Box }>();
    const titles: Box[] = [];
    const groups = (flow.groups ?? []).map((group) => {
      const id = groupId(group.name);
      const cards = group.steps.map((name) => boxes[indexOf.get(name)!]);
      const outline = group.collapsed ? cardInPlaceOf(cards) : frameAround(cards);
      const box = keep(`box ${id}`, Object.values(outline), () => outline);
      if (group.collapsed) for (const name of group.steps) standIns.set(name, { id, box });
      else titles.push(keep(`title ${id}`, [box], () => ({ ...titleOf(box), width: TITLE_WORDS })));
      const count = group.steps.filter((name) => chosen.has(stepId(name))).length;
      const [selected, holdsSelection] = [count === group.steps.length, count > 0];
      const data = keep(`data ${id}`, [group, box.height, holdsSelection], () => {
        return { group, height: box.height, isJob: flow.kind === "job", holdsSelection };
      });
      return keep(id, [data, box, selected], (): GroupNode => {
        const node = { id, type: "steps", ariaLabel: `Group ${group.name}`, data, selected } as const;
        if (group.collapsed) return { ...node, handles: handlesOf({ outputs: [MAIN] }), ...placed(box) };
        // A box that is drawn across a title selects only the cards that it touches.
        return { ...node, selectable: false, zIndex: -1, ...placed(titleOf(box)) };
      });
    });
    const endOf = (name: string) => standIns.get(name) ?? { id: stepId(name), box: boxes[indexOf.get(name)!] };
    const obstacles = new Set([...flow.steps.map(({ name }) => endOf(name).box), ...titles]);
    const wayOf = waysAmong([...obstacles], Object.keys(moving).length > 0);

    const steps = flow.steps.flatMap((step, index) => {
      if (standIns.has(step.name)) return [];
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
      flow.hops
        .filter(
          ({ from, to }) =>
            indexOf.has(from) &&
            indexOf.has(to) &&
            !(standIns.has(from) && standIns.get(from)!.id === standIns.get(to)?.id),
        )
        .map((hop) => [hopKey(hop), hop]),
    );
    const edges = [...hops].map(([id, hop], track) => {
      const [from, to] = [indexOf.get(hop.from)!, indexOf.get(hop.to)!];
      const [start, end] = [endOf(hop.from), endOf(hop.to)];
      const pair = start.id < end.id ? `${start.id}\n${end.id}` : `${end.id}\n${start.id}`;
      const twin = twins.get(pair) ?? 0;
      twins.set(pair, twin + 1);
      const output = outputOf(analysis, hop);
      const isSide = inputOf(analysis, hop) !== inputOf(analysis, { ...hop, input: undefined });
      const isBranch = output !== outputOf(analysis, { ...hop, output: undefined });
      const lane = LANES[twin % LANES.length];
      const manner = isSide ? "side" : isBranch ? "branch" : "main";
      const label = labelOf(analysis, hop, Boolean(flow.steps[from].roundRobin), placeOfBranch(flow, hop)?.place);
      const active = !hop.disabled && isActive(flow.steps[from], analysis) && isActive(flow.steps[to], analysis);
      const way = wayOf(id, {
        from: start.box,
        to: end.box,
        manner,
        lane,
        track,
        avoidsDot: isBranch && output !== REJECTED,
      });
      const make = (): HopEdge => ({
        id,
        type: "hop",
        source: start.id,
        target: end.id,
        ariaLabel: `Hop from ${hop.from} to ${hop.to}`,
        selected: chosen.has(id),
        data: {
          hop,
          label,
          output,
          active,
          // A hop that is out of sight is never routed.
          get points() {
            return way.points;
          },
        },
      });
      return keep(id, [hop, way, start.id, end.id, label, active, chosen.has(id)], make);
    });
    endRound();
    return { nodes: [...notes, ...groups, ...steps], edges };
  };
}
