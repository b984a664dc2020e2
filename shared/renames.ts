/** Names that changed at the same moment, so that two may swap. */
export type NamePairs = [from: string, to: string][];

/** One renaming within a flow, for what lies outside its file and must follow when it is saved. */
export type Rename =
  | { of: "steps" | "parameters"; names: NamePairs }
  /** The fields at one port of a step. */
  | { of: "input" | "output"; step: string; port: string; names: NamePairs };

const reversed = (rename: Rename): Rename => ({ ...rename, names: rename.names.map(([from, to]) => [to, from]) });

/** What leads from one version of a flow to another, given all the renames that each has been through. */
export function renamesBetween(start: Rename[], end: Rename[]): Rename[] {
  const shared = start.filter((rename, index) => rename === end[index]).length;
  return [...start.slice(shared).map(reversed).reverse(), ...end.slice(shared)];
}

export const newNameOf = (name: string, names: NamePairs) => names.find(([from]) => from === name)?.[1] ?? name;

/** A copy in the same order. */
export const withKeysRenamed = <Value>(values: Record<string, Value>, names: NamePairs) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [newNameOf(key, names), value]));
