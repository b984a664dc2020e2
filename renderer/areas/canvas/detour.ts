import type { Box, Point } from "../../state/flows/geometry.ts";
import { middleOf, overlap, pointBox } from "../../state/flows/geometry.ts";

/** A corner costs as much as this many pixels of line. */
const CORNER_COST = 60;
/** Above 1, the search heads for the goal, and so looks at far fewer places for a way that is a little longer. */
const HASTE = 1.6;
/** A card that is walled in would otherwise cost a search of everything. */
const MOST_PLACES = 6000;

/** Right, down, left and up. */
const HEADINGS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];

interface Door {
  edge: Point;
  outside: Point;
}

/** By heading, the ways out of a card. They are beside the middles of its sides, where straight hops are. */
function doorsOf(card: Box, clearance: number, aside: number): Door[] {
  const middle = middleOf(card);
  return HEADINGS.map(([right, down]) => {
    const at = (beyond: number) => ({
      x: middle.x + (right ? right * (card.width / 2 + beyond) : 2 * aside),
      y: middle.y + (down ? down * (card.height / 2 + beyond) : aside),
    });
    return { edge: at(0), outside: at(clearance) };
  });
}

/** The lines that a hop may follow: along the sides of the cards, and through the doors. */
function linesAround(cards: Box[], doors: Door[], clearance: number) {
  const along = (axis: "x" | "y", size: "width" | "height") => {
    const sides = cards.flatMap((card) => [card[axis] - clearance, card[axis] + card[size] + clearance]);
    const values = [...new Set([...sides, ...doors.map(({ outside }) => outside[axis])])].sort(
      (one, other) => one - other,
    );
    return { values, indexOf: new Map(values.map((value, index) => [value, index])) };
  };
  const [columns, rows] = [along("x", "width"), along("y", "height")];
  const cardsInRow: Box[][] = [];
  return {
    columns,
    rows,
    /** No line is skipped, so a way from one free crossing to the next is free unless its middle is in a card. */
    isFree(point: Point, row: number): boolean {
      const y = rows.values[row];
      cardsInRow[row] ??= cards.filter((card) => y >= card.y - clearance && y <= card.y + card.height + clearance);
      return !cardsInRow[row].some((card) => overlap(card, pointBox(point), clearance / 2));
    },
  };
}

interface Place {
  column: number;
  row: number;
  point: Point;
  heading: number;
  cost: number;
  estimate: number;
  before?: Place;
}

/** Keeps the most promising place last. */
function enqueue(queue: Place[], place: Place): void {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (queue[middle].estimate >= place.estimate) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, place);
}

function cornersOf(last: Place, exits: Door[], entrance: Door): Point[] {
  const points = [entrance.edge];
  for (let place: Place | undefined = last; place; place = place.before) {
    points.unshift(place.point);
    if (!place.before) points.unshift(exits[place.heading].edge);
  }
  return points.filter((_, at) => {
    const [before, after] = [points[at - 1], points[at + 1]];
    return !before || !after || (before.x !== after.x && before.y !== after.y);
  });
}

/** Searches (by A*) for a square way between two cards that crosses no other. `aside` sets it apart from other hops. */
export function detour(from: Box, to: Box, others: Box[], clearance: number, aside: number): Point[] | undefined {
  const [exits, entrances] = [from, to].map((card) => doorsOf(card, clearance, aside));
  const { columns, rows, isFree } = linesAround([from, to, ...others], [...exits, ...entrances], clearance);
  const distance = (one: Point, other: Point) => Math.abs(one.x - other.x) + Math.abs(one.y - other.y);
  const rowOf = ({ y }: Point) => rows.indexOf.get(y)!;
  const goals = entrances.filter(({ outside }) => isFree(outside, rowOf(outside)));
  if (goals.length === 0) return undefined;
  const queue: Place[] = [];
  const costs = new Map<number, number>();

  function reach(column: number, row: number, heading: number, before?: Place): void {
    const point = { x: columns.values[column], y: rows.values[row] };
    if (point.x === undefined || point.y === undefined || !isFree(point, row)) return;
    if (before && !isFree({ x: (point.x + before.point.x) / 2, y: (point.y + before.point.y) / 2 }, row)) return;
    const cost = before
      ? before.cost + distance(before.point, point) + (before.heading === heading ? 0 : CORNER_COST)
      : 0;
    const key = (row * columns.values.length + column) * HEADINGS.length + heading;
    if (cost >= (costs.get(key) ?? Infinity)) return;
    costs.set(key, cost);
    const left = Math.min(...goals.map(({ outside }) => distance(point, outside)));
    enqueue(queue, { column, row, point, heading, cost, estimate: cost + HASTE * left, before });
  }

  exits.forEach(({ outside }, heading) => reach(columns.indexOf.get(outside.x)!, rowOf(outside), heading));
  for (let count = 0; count < MOST_PLACES && queue.length > 0; count++) {
    const place = queue.pop()!;
    const entrance = goals.find(({ outside }) => distance(outside, place.point) === 0);
    if (entrance) return cornersOf(place, exits, entrance);
    HEADINGS.forEach(([right, down], heading) => {
      if ((heading + 2) % HEADINGS.length !== place.heading)
        reach(place.column + right, place.row + down, heading, place);
    });
  }
  return undefined;
}
