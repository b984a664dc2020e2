import type { Flow, Position } from "../../../shared/flow.ts";
import { CARD, noteSize } from "../../../shared/sizes.ts";
import type { XmlNode } from "../mapping/xml.ts";

const FARTHEST = 1_000_000;

/** Where a step, entry or note stands in its original. */
export const positionOf = (node: XmlNode) =>
  ["xloc", "yloc"].map((tag) =>
    Math.max(-FARTHEST, Math.min(FARTHEST, node.number(`gui/${tag}`, tag) ?? 0)),
  ) as Position;

/** Kettle's icons are 32 pixels wide, and Samovar's steps are cards. */
const STRETCH = [1.25, 1.15];
/** Between two cards there is room for a hop and its label. */
const GAP = [56, 40];
const NOTE_GAP = 16;
/** Things that are out of line by less than this were meant to be in line. */
const SLIP = 14;

interface Thing {
  was: Position;
  at: Position;
  size: Position;
  isNote: boolean;
}

/** Things in the order of one axis, those that are in line together. */
function lines(things: Thing[], axis: 0 | 1): Thing[][] {
  const found: Thing[][] = [];
  for (const thing of things.toSorted((one, other) => one.was[axis] - other.was[axis])) {
    const line = found.at(-1);
    if (line && thing.was[axis] - line[0].was[axis] < SLIP) line.push(thing);
    else found.push([thing]);
  }
  return found;
}

/** Moves each line on until it is clear of what is in its way, and all later lines with it, so the drawing keeps its shape. */
function spreadAlong(things: Thing[], axis: 0 | 1, isInWay: (earlier: Thing, later: Thing) => boolean): void {
  const placed: Thing[] = [];
  const clearOf = (others: Thing[], thing: Thing, least: number) =>
    others.reduce((at, other) => {
      if (!isInWay(other, thing)) return at;
      return Math.max(at, other.at[axis] + other.size[axis] + (other.isNote || thing.isNote ? NOTE_GAP : GAP[axis]));
    }, least);
  let shift = 0;
  for (const line of lines(things, axis)) {
    const stretched = Math.round(line[0].was[axis] * STRETCH[axis]);
    const at = line.reduce((least, thing) => clearOf(placed, thing, least), stretched + shift);
    shift = at - stretched;
    line.forEach((thing, index) => (thing.at[axis] = clearOf(line.slice(0, index), thing, at)));
    placed.push(...line);
  }
}

function isBeside(left: Thing, right: Thing): boolean {
  const [across, down] = [right.was[0] - left.was[0], Math.abs(right.was[1] - left.was[1])];
  if (across < SLIP) return false;
  if (!left.isNote && !right.isNote) return down < 48 && across > down;
  const [upper, lower] = left.was[1] < right.was[1] ? [left, right] : [right, left];
  const level = lower.was[1] < upper.was[1] + (upper.isNote ? upper.size[1] * 0.7 : 40);
  return level && across > (left.isNote ? left.size[0] * 0.6 : 32);
}

const sharesColumn = (one: Thing, other: Thing) =>
  one.at[0] < other.at[0] + other.size[0] + NOTE_GAP && other.at[0] < one.at[0] + one.size[0] + NOTE_GAP;

/** The same drawing, spread out so that no card or note covers another. */
export function spread({ layout, notes }: Pick<Flow, "layout" | "notes">): Pick<Flow, "layout" | "notes"> {
  const thing = (was: Position, { width, height }: typeof CARD, isNote: boolean): Thing => {
    return { was, at: [0, 0], size: [width, height], isNote };
  };
  const cards = Object.values(layout).map((position) => thing(position, CARD, false));
  const papers = notes.map(({ position, text }) => thing(position, noteSize(text), true));
  spreadAlong([...cards, ...papers], 0, isBeside);
  spreadAlong([...cards, ...papers], 1, sharesColumn);
  return {
    layout: Object.fromEntries(Object.keys(layout).map((name, index) => [name, cards[index].at])),
    notes: notes.map((note, index) => ({ ...note, position: papers[index].at })),
  };
}
