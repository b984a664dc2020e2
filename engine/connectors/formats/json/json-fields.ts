import type { RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import type { PathStep } from "./json-path.ts";
import { select } from "./json-path.ts";
import type { Json } from "./value.ts";
import { JsonNumber, stringify } from "./value.ts";

export function putJson({ cells, kinds }: RawRecord, index: number, value: Json | undefined, isJson = false): void {
  if ((typeof value === "string" && !isJson) || value === null || value === undefined) cells[index] = value;
  else {
    cells[index] = stringify(value);
    kinds[index] = value instanceof JsonNumber ? Kind.number : typeof value === "boolean" ? Kind.boolean : Kind.text;
  }
}

/** The keys of a path that has nothing else. */
export const keysOf = (steps: PathStep[]) =>
  steps.every(({ key, deep, single }) => key !== undefined && single && !deep)
    ? steps.map(({ key }) => key!)
    : undefined;

/** A path that can find several values gives them as an array. */
export function picker(steps: PathStep[]): (value: Json) => Json | undefined {
  const keys = keysOf(steps);
  if (!steps.every(({ single }) => single)) return (value) => select(value, steps);
  if (!keys) return (value) => select(value, steps)[0];
  return (value) => {
    let found: Json | undefined = value;
    for (let index = 0; index < keys.length && found !== null; index++)
      found = found instanceof Map ? found.get(keys[index]) : undefined;
    return found;
  };
}

export type KeyTree = Map<string, KeyTree>;

export function keyTree(paths: { steps: PathStep[] }[]): KeyTree {
  const top: KeyTree = new Map();
  for (const { steps } of paths)
    steps.reduce((tree, { key = "" }) => tree.get(key) ?? tree.set(key, new Map()).get(key)!, top);
  return top;
}

const holdsNothing = (value: Json): boolean =>
  value === null ||
  (Array.isArray(value) ? value.length === 0 : value instanceof Map && [...value.values()].every(holdsNothing));

/** The keys to a value that no field reads. An empty tree stands for a field that reads all of it, except at the top. */
export function strayKeys(value: Json, tree: KeyTree, isTop = false): string[] | undefined {
  if ((tree.size === 0 && !isTop) || value === null) return undefined;
  if (!(value instanceof Map)) return [];
  for (const [key, each] of value) {
    const inner = tree.get(key);
    const stray = inner ? strayKeys(each, inner) : holdsNothing(each) ? undefined : [];
    if (stray) return [key, ...stray];
  }
  return undefined;
}
