import type { Flow, Group, Position } from "../../../shared/flow.ts";
import { groupNamed, groupOf } from "../../../shared/groups.ts";
import { unusedName } from "../../../shared/names.ts";
import type { Box } from "../../state/flows/geometry.ts";
import {
  boundsOf,
  CARD,
  cardsOf,
  frameOf,
  GRID,
  groupCard,
  middleOf,
  overlap,
  PITCH,
  pointBox,
  snapped,
} from "../../state/flows/geometry.ts";
import { arranged } from "../../state/flows/arrange.ts";

// Changes to a flow's groups. Each takes a draft, whose groups are settled afterwards.

export const freeGroupName = (flow: Flow, wanted: string) =>
  unusedName(wanted, flow.groups?.map(({ name }) => name) ?? []);

export function leaveGroups(flow: Flow, steps: string[]): void {
  for (const group of flow.groups ?? []) {
    if (group.steps.some((name) => steps.includes(name)))
      group.steps = group.steps.filter((name) => !steps.includes(name));
  }
}

/** Puts steps in the group of this name, which is made if there is none. */
export function joinGroup(flow: Flow, name: string, steps: string[]): void {
  leaveGroups(flow, steps);
  const group = groupNamed(flow, name);
  if (group) group.steps.push(...steps);
  else flow.groups = [...(flow.groups ?? []), { name, steps: [...steps] }];
}

/** A step with no group joins the open one whose frame it stands in, unless that would disable it. */
export function joinFrameAround(flow: Flow, step: string): void {
  if (groupOf(flow, step)) return;
  const middle = pointBox(middleOf(cardsOf(flow, [step])[0]));
  const isAround = (group: Group) => !group.collapsed && !group.disabled && overlap(frameOf(flow, group), middle);
  flow.groups?.find(isAround)?.steps.push(step);
}

export function shift(flow: Flow, steps: string[], right: number, down: number): void {
  for (const name of steps) {
    const [x, y] = flow.layout[name];
    Object.assign(flow.layout[name], [x + right, y + down]);
  }
}

/** What moves as one: each group, and each step outside the groups. */
function piecesOf(flow: Flow, names: string[]): { steps: string[]; box: Box }[] {
  const groups = new Set(names.flatMap((name) => groupOf(flow, name) ?? []));
  return [
    ...[...groups].map((group) => ({
      steps: group.steps,
      box: group.collapsed ? groupCard(flow, group) : frameOf(flow, group),
    })),
    ...names.filter((name) => !groupOf(flow, name)).map((name) => ({ steps: [name], box: cardsOf(flow, [name])[0] })),
  ];
}

/** Steps have appeared where one card was. If others are in their way, what lay right of or below that card moves on. */
export function makeRoom(flow: Flow, steps: string[], card: Box): void {
  const wanted = boundsOf(piecesOf(flow, steps).map(({ box }) => box));
  const otherNames = flow.steps.map(({ name }) => name).filter((name) => !steps.includes(name));
  const others = piecesOf(flow, otherNames).filter((piece) => !piece.steps.some((name) => steps.includes(name)));
  const inTheWay = others.filter(({ box }) => overlap(box, wanted, GRID));
  const isRight = ({ box }: { box: Box }) => box.x >= card.x + card.width;
  const isBelow = (piece: { box: Box }) => !isRight(piece) && piece.box.y >= card.y + card.height;
  const [right, down] = snapped([
    Math.max(0, ...inTheWay.filter(isRight).map(({ box }) => wanted.x + wanted.width + PITCH.x - CARD.width - box.x)),
    Math.max(0, ...inTheWay.filter(isBelow).map(({ box }) => wanted.y + wanted.height + PITCH.y - CARD.height - box.y)),
  ]);
  for (const piece of others) shift(flow, piece.steps, isRight(piece) ? right : 0, isBelow(piece) ? down : 0);
}

export function setCollapsed(flow: Flow, name: string, collapsed: boolean): void {
  const group = groupNamed(flow, name)!;
  if (collapsed) return void (group.collapsed = true);
  delete group.collapsed;
  makeRoom(flow, group.steps, groupCard(flow, group));
}

/** Places for some steps along their hops. A group stays together, and a collapsed one takes the room of one card. */
export function arrangedInGroups(flow: Flow, names: string[], corner: Position): Record<string, Position> {
  const whole = (flow.groups ?? []).filter(({ steps }) => steps.every((name) => names.includes(name)));
  const inner = whole.flatMap((group) =>
    group.collapsed ? [] : Object.entries(arranged(group.steps, flow.hops, [0, 0])),
  );
  const tidied: Flow = { ...flow, groups: whole, layout: { ...flow.layout, ...Object.fromEntries(inner) } };
  const pieces = piecesOf(tidied, names);
  const leaderOf = new Map(pieces.flatMap(({ steps }) => steps.map((name) => [name, steps[0]])));
  const hops = flow.hops
    .map(({ from, to }) => ({ from: leaderOf.get(from) ?? from, to: leaderOf.get(to) ?? to }))
    .filter(({ from, to }) => from !== to);
  const sizes = new Map(pieces.map(({ steps, box }) => [steps[0], box]));
  const leaders = [...new Set(names.map((name) => leaderOf.get(name)!))];
  const places = arranged(leaders, hops, corner, sizes);
  const placed = pieces.flatMap(({ steps, box }) => {
    const [right, down] = [places[steps[0]][0] - box.x, places[steps[0]][1] - box.y];
    return cardsOf(tidied, steps).map(({ x, y }, at) => [steps[at], [x + right, y + down]]);
  });
  return Object.fromEntries(placed);
}
