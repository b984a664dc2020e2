import fc from "fast-check";
import { expect, test } from "vitest";
import { cardBox, overlap, pointBox } from "../../state/flows/geometry.ts";
import { besideRejectedDot, route, segmentsOf } from "./route.ts";
import { createWays } from "./ways.ts";

const position = (most) => fc.tuple(fc.integer({ min: 0, max: most }), fc.integer({ min: 0, max: most }));

test("a hop in any direction runs square from the edge of one card to the edge of the other", () => {
  fc.assert(
    fc.property(position(900), fc.constantFrom("main", "branch", "side"), (place, manner) => {
      const [from, to] = [cardBox([450, 450]), cardBox(place)];
      fc.pre(!overlap(from, to, 16));
      const points = route(from, to, [from, to], manner);
      expect(overlap(from, pointBox(points[0]), 1) && overlap(to, pointBox(points.at(-1)), 1)).toBe(true);
      for (const part of segmentsOf(points)) {
        expect(Math.min(part.width, part.height)).toBe(0);
        expect(overlap(from, part) || overlap(to, part)).toBe(false);
      }
    }),
  );
});

test("a hop goes around a card that is in its way", () => {
  const cards = [0, 224, 448].map((x) => cardBox([x, 0]));
  expect(segmentsOf(route(cards[0], cards[2], cards)).filter((part) => overlap(cards[1], part))).toEqual([]);
});

test("a hop from another output does not start at the dot of the rejected rows", () => {
  const [from, to] = [cardBox([40, 40]), cardBox([224, 144])];
  const rejected = route(from, to, [from, to], "branch");
  const points = besideRejectedDot(rejected, from, to);
  expect(points.map(({ x }, at) => x - rejected[at].x)).toEqual([24, 24, 0]);
});

test("a hop crosses no card, wherever the others stand", () => {
  const cell = fc.tuple(fc.nat(7), fc.nat(7), fc.nat(32), fc.nat(32));
  const cells = fc.uniqueArray(cell, { minLength: 12, maxLength: 50, selector: ([column, row]) => `${column} ${row}` });
  fc.assert(
    fc.property(
      cells,
      fc.constantFrom("main", "branch", "side"),
      fc.constantFrom(0, 16, -28),
      fc.nat(2),
      (places, ...how) => {
        const cards = places.map(([column, row, x, y]) => cardBox([column * 224 + x, row * 128 + y]));
        const points = route(cards[0], cards[1], cards, ...how);
        expect(overlap(cards[0], pointBox(points[0]), 1) && overlap(cards[1], pointBox(points.at(-1)), 1)).toBe(true);
        for (const part of segmentsOf(points)) {
          expect(Math.min(part.width, part.height)).toBe(0);
          expect(cards.filter((card) => overlap(card, part))).toEqual([]);
        }
      },
    ),
    { numRuns: 300 },
  );
});

test("a drag diverts only the hops that it runs into, which go straight again afterwards", () => {
  const [from, to, away] = [cardBox([0, 0]), cardBox([448, 0]), cardBox([224, 400])];
  const waysAmong = createWays();
  const pointsWith = (card, isDragging) =>
    waysAmong([from, to, card], isDragging)("hop", { from, to, manner: "main", lane: 0, track: 0, avoidsDot: false })
      .points;
  const straight = pointsWith(away, false);
  expect(pointsWith(cardBox([224, 80]), true)).toBe(straight);
  expect(pointsWith(cardBox([224, 0]), true)).toHaveLength(4);
  expect(pointsWith(away, false)).toEqual(straight);
});
