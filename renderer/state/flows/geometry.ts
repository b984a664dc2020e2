import type { Flow, Note, Position } from "../../../shared/flow.ts";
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

export const boxesOf = (flow: Flow) => [...cardsOf(flow), ...flow.notes.map(noteBox)];

/** How far down some boxes must go to be clear of all that is in the flow. */
export function dropToClear(flow: Flow, boxes: Box[]): number {
  const taken = boxesOf(flow);
  const collides = (drop: number) =>
    boxes.some((box) => taken.some((other) => overlap({ ...box, y: box.y + drop }, other, GRID)));
  let drop = 0;
  while (collides(drop)) drop += PITCH.y;
  return drop;
}

export const stepAt = (flow: Flow, point: Point) =>
  flow.steps.findLast(({ name }) => overlap(cardsOf(flow, [name])[0], pointBox(point), GRID))?.name;

/** Gives steps their places. Assigning to `layout` would fail for a step that is called `__proto__`. */
export function setPlaces(flow: Flow, places: Record<string, Position>): void {
  flow.layout = { ...flow.layout, ...places };
}
