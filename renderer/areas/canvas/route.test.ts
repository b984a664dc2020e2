import fc from "fast-check";
import { expect, test } from "vitest";
import { cardBox, overlap, pointBox } from "../../state/flows/geometry.ts";
import { besideRejectedDot, route, segmentsOf } from "./route.ts";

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
