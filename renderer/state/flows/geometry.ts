import type { Flow, Group, Note, Position } from "../../../shared/flow.ts";
import { CARD, noteSize } from "../../../shared/sizes.ts";
import { ownValue } from "../../../shared/names.ts";

export { CARD };
export const GRID = 8;
/** From one step to the next in a row or a column, with room for a hop and its label. */
export const PITCH = { x: 224, y: 128 };

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export const snapped = ([x, y]: Position): Position => [Math.round(x / GRID) * GRID, Math.round(y / GRID) * GRID];

export const cardBox = ([x, y]: Position): Box => ({ x, y, ...CARD });

/** The position of a card whose middle is at a point. */
export const cardAround = ({ x, y }: Point) => snapped([x - CARD.width / 2, y - CARD.height / 2]);

export const middleOf = ({ x, y, width, height }: Box): Point => ({ x: x + width / 2, y: y + height / 2 });

/** A note that has not been resized is as large as its text. */
export function noteBox({ text, position: [x, y], size }: Note): Box {
  return { x, y, ...(size ? { width: size[0], height: size[1] } : noteSize(text)) };
}

export const overlap = (one: Box, other: Box, margin = 0) =>
  one.x < other.x + other.width + margin &&
  other.x < one.x + one.width + margin &&
  one.y < other.y + other.height + margin &&
  other.y < one.y + one.height + margin;

export const pointBox = (point: Point): Box => ({ ...point, width: 0, height: 0 });

export function boundsOf(boxes: Box[]): Box {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

export const cardsOf = (flow: Flow, names = flow.steps.map(({ name }) => name)) =>
  names.map((name) => cardBox(ownValue(flow.layout, name) ?? [0, 0]));

/** The room between a group's cards and its frame. The title is in that above them. */
export const FRAME = { side: 16, top: 40, title: 32 };

export function frameAround(cards: Box[]): Box {
  const { x, y, width, height } = boundsOf(cards);
  return {
    x: x - FRAME.side,
    y: y - FRAME.top,
    width: width + 2 * FRAME.side,
    height: height + FRAME.top + FRAME.side,
  };
}

export const frameOf = (flow: Flow, { steps }: Group) => frameAround(cardsOf(flow, steps));

export const titleOf = (frame: Box): Box => ({ ...frame, height: FRAME.title });

/** A collapsed group's card is at the top left corner of its steps. */
export const cardInPlaceOf = (cards: Box[]): Box => ({ ...boundsOf(cards), ...CARD });

export const groupCard = (flow: Flow, { steps }: Group) => cardInPlaceOf(cardsOf(flow, steps));

/** The part of a group that can be pointed at: its card, or its title while it is open. */
export const groupBox = (flow: Flow, group: Group) =>
  group.collapsed ? groupCard(flow, group) : titleOf(frameOf(flow, group));

const hiddenSteps = ({ groups = [] }: Flow) =>
  new Set(groups.flatMap(({ collapsed, steps }) => (collapsed ? steps : [])));

/** What is seen of some steps: their cards, and the cards or titles of their groups. */
export function shownBoxes(flow: Flow, names = flow.steps.map(({ name }) => name)): Box[] {
  const [hidden, wanted] = [hiddenSteps(flow), new Set(names)];
  const groups = (flow.groups ?? []).filter(({ collapsed, steps }) =>
    steps[collapsed ? "some" : "every"]((name) => wanted.has(name)),
  );
  return [
    ...cardsOf(
      flow,
      names.filter((name) => !hidden.has(name)),
    ),
    ...groups.map((group) => groupBox(flow, group)),
  ];
}

export const boxesOf = (flow: Flow) => [...shownBoxes(flow), ...flow.notes.map(noteBox)];

/** How far down some boxes must go to be clear of all that is in the flow. */
export function dropToClear(flow: Flow, boxes: Box[]): number {
  const taken = boxesOf(flow);
  const collides = (drop: number) =>
    boxes.some((box) => taken.some((other) => overlap({ ...box, y: box.y + drop }, other, GRID)));
  let drop = 0;
  while (collides(drop)) drop += PITCH.y;
  return drop;
}

export function stepAt(flow: Flow, point: Point): string | undefined {
  const hidden = hiddenSteps(flow);
  return flow.steps.findLast(
    ({ name }) => !hidden.has(name) && overlap(cardsOf(flow, [name])[0], pointBox(point), GRID),
  )?.name;
}

export const groupAt = (flow: Flow, point: Point) =>
  flow.groups?.findLast((group) => overlap(groupBox(flow, group), pointBox(point)));

/** Gives steps their places. Assigning to `layout` would fail for a step that is called `__proto__`. */
export function setPlaces(flow: Flow, places: Record<string, Position>): void {
  flow.layout = { ...flow.layout, ...places };
}
