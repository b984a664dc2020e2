// The items of an API come in no known order, and some appear late. So a position is a value before which all items count
// as loaded, and a list of those from there on that are loaded too.

/** It stands for the missing value of an item, which no position ever passes. */
export const NO_VALUE = 2n ** 64n;

export const MOST_REMEMBERED = 10_000;
/** For a target that only adds rows, which cannot be given the others again. They take some 6 MB. */
export const MOST_REMEMBERED_FOR_ADDING = 200_000;

/** An item's cursor value, and a hash of what identifies it. */
export type Sighting = [value: bigint, hash: string];

/** As it is stored. */
export type CursorPosition = {
  /** Missing while no item has had a value. */
  from?: string;
  /** Each is a value, a space and a hash. */
  seen: string[];
  /** The fields and lists that went into the hashes: a key, or all of them. */
  hashed?: string[];
  /** Set where items from `from` up to this value were loaded, but are too many to be in `seen`. */
  floor?: string;
  /** For a table that goes by keys: the version that it has of each recent item, by the hash of the item's key. */
  versions?: Pick<CursorPosition, "seen" | "hashed">;
  /** For the targets that replace rows, where others only add them. */
  byValues?: CursorPosition;
};

export const spell = ([value, hash]: Sighting) => `${value} ${hash}`;

export function sightingOf(text: string): Sighting {
  const [value, hash] = text.split(" ");
  return [BigInt(value), hash];
}

export const greatest = (...values: (bigint | undefined)[]) =>
  values.reduce(
    (most, value) => (most === undefined || (value !== undefined && value > most) ? value : most),
    undefined,
  );

/** Whether a position covers an item. Each remembered item covers one of its kind, so equal items are all counted. */
export function coverageOf({ from, seen }: CursorPosition = { seen: [] }) {
  const start = from === undefined ? undefined : BigInt(from);
  const left = new Map<string, number>();
  for (const each of seen) left.set(each, (left.get(each) ?? 0) + 1);
  return (sighting: Sighting): "old" | "seen" | undefined => {
    if (start !== undefined && sighting[0] < start) return "old";
    const count = left.get(spell(sighting));
    if (!count) return undefined;
    left.set(spell(sighting), count - 1);
    return "seen";
  };
}

/**
 * The `seen` of a position, without the items that may have been edited within one value of the cursor: they are `unlisted`
 * now, and another has come with their value. If such an edit is undone, the item must count as new.
 */
export function withoutReplaced(seen: string[], before: string[], unlisted: Set<string>): string[] {
  const valueOf = (text: string) => sightingOf(text)[0];
  const known = new Set(before);
  const changed = new Set(seen.filter((each) => !known.has(each)).map(valueOf));
  return seen.filter((each) => !(unlisted.has(each) && changed.has(valueOf(each))));
}

/** The newest items that have been loaded. `floor` is above the values of all that had to be forgotten. */
export class NewestItems {
  floor: bigint | undefined;
  #items: Sighting[];
  readonly #most: number;

  constructor({ from, seen }: CursorPosition = { seen: [] }, most = MOST_REMEMBERED) {
    this.#most = most;
    this.floor = from === undefined ? undefined : BigInt(from);
    this.#items = seen.map(sightingOf);
  }

  add(sighting: Sighting): void {
    if (this.floor !== undefined && sighting[0] < this.floor) return;
    if (this.#items.push(sighting) > 2 * this.#most) this.#trim();
  }

  forgetBefore(least: bigint): void {
    this.floor = greatest(this.floor, least);
    this.#items = this.#items.filter(([value]) => value >= least);
  }

  /** The position from a value on, or from the floor if that is later. */
  position(least?: bigint): CursorPosition {
    this.#trim();
    const from = greatest(least, this.floor);
    const kept = this.#items.filter(([value]) => from === undefined || value >= from);
    return { from: from?.toString(), seen: kept.map(spell) };
  }

  #trim(): void {
    if (this.#items.length <= this.#most) return;
    const [lost] = this.#items.sort(([one], [other]) => Number(other - one))[this.#most];
    if (lost === NO_VALUE)
      throw new Error(
        `More than ${this.#most.toLocaleString("en")} items have no value for the cursor. Choose another field`,
      );
    this.floor = lost + 1n;
    this.#items = this.#items.filter(([value]) => value > lost);
  }
}
