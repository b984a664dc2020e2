import type { Box, Point } from "../../state/flows/geometry.ts";
import { boundsOf, middleOf, overlap, pointBox } from "../../state/flows/geometry.ts";
import { detour } from "./detour.ts";

/** `branch` leaves by the top or bottom, as rejected rows do. `side` arrives there, as a lookup's rows do. */
export type Manner = "main" | "branch" | "side";

const LEAST_GAP = 16;
const DETOUR = 24;
const CORNER = 10;
/** How far from the cards a hop goes round them, and how far where they stand close. */
const TRACKS = [16, 22, 28];
const TIGHT = 9;
const ASIDE = 12;
const MOST_WIDENINGS = 5;
const LABEL_ROOM = { width: 64, height: 28 };

const flipPoint = ({ x, y }: Point): Point => ({ x: y, y: x });
const flip = ({ x, y, width, height }: Box): Box => ({ x: y, y: x, width: height, height: width });

type Shape = (from: Box, to: Box, lane: number) => Point[] | undefined;

const upright =
  (shape: Shape): Shape =>
  (from, to, lane) =>
    shape(flip(from), flip(to), lane)?.map(flipPoint);

/** From one side to the facing side. `turn` says how far along the gap it changes height. */
const across =
  (turn: (start: number, end: number) => number): Shape =>
  (from, to, lane) => {
    const rightwards = to.x > from.x;
    const [start, end] = rightwards ? [from.x + from.width, to.x] : [from.x, to.x + to.width];
    if ((rightwards ? end - start : start - end) < LEAST_GAP) return undefined;
    const [first, last] = [middleOf(from).y + lane, middleOf(to).y + lane];
    if (Math.abs(first - last) <= from.height / 2) return [start, end].map((x) => ({ x, y: (first + last) / 2 }));
    const x = turn(start, end) + lane;
    return [
      { x: start, y: first },
      { x, y: first },
      { x, y: last },
      { x: end, y: last },
    ];
  };

const midway = across((start, end) => (start + end) / 2);
const early = across((start, end) => start + Math.sign(end - start) * Math.min(DETOUR, Math.abs(end - start) / 2));
const late = across((start, end) => end - Math.sign(end - start) * Math.min(DETOUR, Math.abs(end - start) / 2));

/** Out of a side, and in at the top or bottom. */
const elbow: Shape = (from, to, lane) => {
  const corner = { x: middleOf(to).x + lane, y: middleOf(from).y + lane };
  if (overlap(from, pointBox(corner), LEAST_GAP) || overlap(to, pointBox(corner), LEAST_GAP)) return undefined;
  const start = { x: corner.x > from.x ? from.x + from.width : from.x, y: corner.y };
  return [start, corner, { x: corner.x, y: corner.y < to.y ? to.y : to.y + to.height }];
};

/** Over or under whatever lies between. */
const around =
  (under: boolean): Shape =>
  (from, to, lane) => {
    const edge = (box: Box) => (under ? box.y + box.height : box.y);
    const y = under ? Math.max(edge(from), edge(to)) + DETOUR : Math.min(edge(from), edge(to)) - DETOUR;
    const inwards = Math.sign(to.x - from.x) * DETOUR;
    const [first, last] = [middleOf(from).x + inwards + lane, middleOf(to).x - inwards + lane];
    if (Math.abs(to.x - from.x) < from.width) return undefined;
    return [
      { x: first, y: edge(from) },
      { x: first, y: y + lane },
      { x: last, y: y + lane },
      { x: last, y: edge(to) },
    ];
  };

const sideways = [midway, early, late];
const vertical = sideways.map(upright);
const detours = [around(false), around(true), upright(around(true)), upright(around(false))];

function shapesFor(from: Box, to: Box, manner: Manner): Shape[] {
  const preferred = { main: [], branch: [upright(elbow)], side: [elbow] }[manner];
  const [first, second] = to.x > from.x ? [sideways, vertical] : [vertical, sideways];
  return [...preferred, ...first, ...second, elbow, upright(elbow), ...detours];
}

export const segmentsOf = (points: Point[]) =>
  points.slice(1).map((point, index) => boundsOf([pointBox(points[index]), pointBox(point)]));

/** The cards, other than a hop's own two, that are within `margin` of an area. */
const cardsNear = (from: Box, to: Box, cards: Box[], area: Box, margin: number) =>
  cards.filter((card) => card !== from && card !== to && overlap(card, area, margin));

/** Whether a hop runs through a card, or close along it. */
export const touches = (points: Point[], card: Box) => segmentsOf(points).some((segment) => overlap(card, segment, 4));

/** Whether a card that comes or goes may change a hop's way. */
export const mayDivert = (card: Box, points: Point[], from: Box, to: Box) =>
  overlap(card, boundsOf([from, to, ...points.map(pointBox)]), 2 * DETOUR);

/** A way between the cards, with room to spare if there is any. Cards further off are taken in where it meets them. */
function wayRound(from: Box, to: Box, cards: Box[], lane: number, track: number): Point[] | undefined {
  for (const clearance of [TRACKS[track % TRACKS.length], TIGHT]) {
    let area = boundsOf([from, to]);
    for (let round = 0; round < MOST_WIDENINGS; round++) {
      const near = cardsNear(from, to, cards, area, 2 * DETOUR * 2 ** round);
      const points = detour(from, to, near, clearance, ASIDE - lane / 2);
      if (!points) break;
      area = boundsOf([area, ...points.map(pointBox)]);
      if (!cardsNear(from, to, cards, area, 4).some((card) => touches(points, card))) return points;
    }
  }
  return undefined;
}

/** Moves the start of a hop that leaves by the bottom away from the middle, where the dot of the rejected rows is. */
export function besideRejectedDot(points: Point[], from: Box, to: Box): Point[] {
  const [start, , turn] = points;
  if (start.y !== from.y + from.height || Math.abs(start.x - middleOf(from).x) >= LEAST_GAP / 2) return points;
  const way = Math.sign((turn ?? middleOf(to)).x - start.x) || 1;
  const room = turn ? Math.abs(turn.x - start.x) / 2 : DETOUR;
  return points.map((point, at) => (at < 2 ? { ...point, x: point.x + way * Math.min(DETOUR, room) } : point));
}

/**
 * The corners of a hop, in any direction, which crosses no card unless one of its ends is walled in. `lane` sets it
 * beside its twins, and `track` beside other hops that go round the same cards.
 */
export function route(from: Box, to: Box, cards: Box[], manner: Manner = "main", lane = 0, track = 0): Point[] {
  const near = cardsNear(from, to, cards, boundsOf([from, to]), 2 * DETOUR + Math.abs(lane));
  let best = { points: [middleOf(from), middleOf(to)], crossed: Infinity };
  for (const shape of shapesFor(from, to, manner)) {
    const points = shape(from, to, lane);
    // An outer lane may miss a card's side.
    if (!points || !overlap(from, pointBox(points[0]), 1) || !overlap(to, pointBox(points.at(-1)!), 1)) continue;
    const segments = segmentsOf(points);
    if (segments.some((segment) => overlap(from, segment) || overlap(to, segment))) continue;
    const crossed = near.filter((card) => segments.some((segment) => overlap(card, segment, 4))).length;
    if (crossed === 0) return points;
    if (crossed < best.crossed) best = { points, crossed };
  }
  return (overlap(from, to) ? undefined : wayRound(from, to, cards, lane, track)) ?? best.points;
}

/** A point at a distance from `from`, on the way to `to`. */
export function towards(from: Point, to: Point, distance: number): Point {
  const share = Math.min(0.5, distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** An SVG path through the points, with rounded corners. */
export function pathThrough(points: Point[]): string {
  const text = ({ x, y }: Point) => `${x} ${y}`;
  const parts = points.map((point, index) => {
    if (index === 0 || index === points.length - 1) return `${index === 0 ? "M" : "L"}${text(point)}`;
    const [before, after] = [points[index - 1], points[index + 1]].map((other) => towards(point, other, CORNER));
    return `L${text(before)}Q${text(point)} ${text(after)}`;
  });
  return parts.join("");
}

/** On the last straight part if that has room, since hops from one step share their first. Otherwise on the longest. */
export function labelPoint(points: Point[]): Point {
  const segments = segmentsOf(points);
  const last = segments.at(-1)!;
  if (last.width >= LABEL_ROOM.width || last.height >= LABEL_ROOM.height) return middleOf(last);
  return middleOf(
    segments.reduce((best, each) => (each.width + each.height >= best.width + best.height ? each : best)),
  );
}
