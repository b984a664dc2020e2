import { ownValue } from "../../../shared/names.ts";

type Group = Record<string, unknown>;

const isGroup = (value: unknown): value is Group =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

/**
 * Makes the edits that led from `before` to `mine` in `theirs`, which someone else has saved meanwhile. Where both
 * changed one value, mine is taken and its path is among the `clashes`.
 */
export function mergeEdits<Value>(before: Value, mine: Value, theirs: Value): { merged: Value; clashes: string[][] } {
  const clashes: string[][] = [];
  function merge(was: unknown, own: unknown, other: unknown, path: string[]): unknown {
    if (isSame(was, own)) return other;
    if (isSame(was, other) || isSame(own, other)) return own;
    if (!isGroup(own) || !isGroup(other)) {
      clashes.push(path);
      return own;
    }
    const entries = Object.keys({ ...other, ...own }).map((key) => {
      const earlier = isGroup(was) ? ownValue(was, key) : undefined;
      return [key, merge(earlier, ownValue(own, key), ownValue(other, key), [...path, key])];
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  return { merged: merge(before, mine, theirs, []) as Value, clashes };
}
