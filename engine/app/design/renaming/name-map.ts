import type { Field } from "../../../../shared/fields.ts";
import type { NamePairs } from "../../../../shared/renames.ts";

/** The new names of some fields. As everywhere, a field is found in any letter case. */
export class NameMap {
  readonly pairs: NamePairs;
  readonly #newNames: Map<string, string>;
  readonly #given: Set<string>;

  /** Of two pairs for one name, the first counts. */
  constructor(pairs: NamePairs = []) {
    this.pairs = pairs.filter(([from, to]) => from !== to);
    this.#newNames = new Map(this.pairs.toReversed().map(([from, to]) => [from.toLowerCase(), to]));
    this.#given = new Set(this.pairs.map(([, to]) => to.toLowerCase()));
  }

  /** Nothing, unless both lists are known and could be the same fields in the same order. */
  static between(before: Field[] | undefined, after: Field[] | undefined): NameMap | undefined {
    if (!before || before.length !== after?.length) return undefined;
    if (before.some(({ type }, index) => type !== after[index].type)) return undefined;
    return new NameMap(before.map(({ name }, index) => [name, after[index].name]));
  }

  static joined(maps: NameMap[]): NameMap {
    return new NameMap(maps.flatMap(({ pairs }) => pairs));
  }

  get isEmpty(): boolean {
    return this.pairs.length === 0;
  }

  /** Nothing if the field keeps its name. */
  newName(name: string): string | undefined {
    return this.#newNames.get(name.toLowerCase());
  }

  /** Whether this is the new name of a field. */
  gives(name: string): boolean {
    return this.#given.has(name.toLowerCase());
  }

  /** Whether something that keeps this name would now share it with a renamed field. */
  captures(name: string): boolean {
    return this.gives(name) && this.newName(name) === undefined;
  }
}

export const noNames = new NameMap();

/** By the name of a port. */
export type PortNames = Map<string, NameMap>;
