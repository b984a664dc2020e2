import type { Box, Point } from "../../state/flows/geometry.ts";
import type { Manner } from "./route.ts";
import { besideRejectedDot, mayDivert, route, touches } from "./route.ts";

interface Course {
  from: Box;
  to: Box;
  manner: Manner;
  lane: number;
  track: number;
  /** It leaves by another output than the first or that of the rejected rows. */
  avoidsDot: boolean;
}

/** A hop's corners, which are found when they are first asked for. */
class Way {
  readonly course: Course;
  /** The cards as they are now, for a way that is not known yet. */
  cards: Box[];
  known: Point[] | undefined;

  constructor(course: Course, cards: Box[], carried?: Point[]) {
    this.course = course;
    this.cards = cards;
    this.known = carried;
  }

  get points(): Point[] {
    return (this.known ??= this.#find());
  }

  #find(): Point[] {
    const { from, to, manner, lane, track, avoidsDot } = this.course;
    const points = route(from, to, this.cards, manner, lane, track);
    if (!avoidsDot) return points;
    const beside = besideRejectedDot(points, from, to);
    const isBlocked =
      beside !== points && this.cards.some((card) => card !== from && card !== to && touches(beside, card));
    return isBlocked ? points : beside;
  }
}

/** The same corners, moved, if both ends of a hop have moved alike. */
function carriedAlong({ course, known }: Way, { from, to }: Course): Point[] | undefined {
  const [right, down] = [from.x - course.from.x, from.y - course.from.y];
  const isAlike = to.x - course.to.x === right && to.y - course.to.y === down && (right !== 0 || down !== 0);
  return isAlike ? known?.map(({ x, y }) => ({ x: x + right, y: y + down })) : undefined;
}

/**
 * Keeps each hop's way from one drawing to the next. During a drag, only the hops that a card runs into are routed
 * again. Those that could go a shorter way follow when it ends.
 */
export function createWays() {
  let ways = new Map<string, Way>();
  let settled = new Set<Box>();
  /** The ways that were found during a drag. */
  const provisional = new WeakSet<Way>();
  return (cards: Box[], isDragging: boolean) => {
    const [earlier, present] = [ways, new Set(cards)];
    const arrived = cards.filter((card) => !settled.has(card));
    const changed = [...arrived, ...[...settled].filter((card) => !present.has(card))];
    ways = new Map();
    if (!isDragging) settled = present;

    function holds(way: Way, { from, to, manner, lane, avoidsDot }: Course): boolean {
      const { course, known } = way;
      if (course.from !== from || course.to !== to) return false;
      if (course.manner !== manner || course.lane !== lane || course.avoidsDot !== avoidsDot) return false;
      if (!known) return true;
      if (isDragging) return !arrived.some((card) => card !== from && card !== to && touches(known, card));
      return !provisional.has(way) && !changed.some((card) => mayDivert(card, known, from, to));
    }

    return (id: string, course: Course): { readonly points: Point[] } => {
      let way = earlier.get(id);
      if (!way || !holds(way, course)) {
        way = new Way(course, cards, isDragging && way ? carriedAlong(way, course) : undefined);
        if (isDragging) provisional.add(way);
      }
      way.cards = cards;
      ways.set(id, way);
      return way;
    };
  };
}
