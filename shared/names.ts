/** Whether two names differ in letter case at most. */
export const sameName = (one: string, other: string | undefined) => one.toLowerCase() === other?.toLowerCase();

/** The name as the list spells it: the very same, or failing that in another letter case. */
export const findName = (names: readonly string[], wanted: string | undefined) =>
  names.find((name) => name === wanted) ?? names.find((name) => sameName(name, wanted));

/** The name itself if it is not taken, or else with the first number that makes it free. */
export function unusedName(wanted: string, taken: Iterable<string>): string {
  const names = new Set(taken);
  let name = wanted;
  for (let count = 2; names.has(name); count++) name = `${wanted.replace(/ \d+$/, "")} ${count}`;
  return name;
}

/** Whether a name stands in some text as a word of its own, in any letter case. */
export function hasWord(text: string, name: string): boolean {
  const escaped = name.replaceAll(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}_])${escaped}(?![\\p{L}\\p{N}_])`, "iu").test(text);
}

/** An object that is keyed by the user's names. It inherits nothing, so `constructor` and `__proto__` are names like any other. */
export const byName = <Value>(entries: Iterable<readonly [string, Value]> = []): Record<string, Value> =>
  Object.setPrototypeOf(Object.fromEntries(entries), null);

/** The value under a name in an ordinary object, and never one that it inherits. */
export const ownValue = <Value>(named: Record<string, Value> | undefined, name: string): Value | undefined =>
  named && Object.hasOwn(named, name) ? named[name] : undefined;

/** A copy with each value changed. Spreading first makes even `__proto__` an ordinary key, and is much faster than entries. */
export function withValues(record: object, change: (value: unknown, key: string) => unknown): Record<string, unknown> {
  const copy: Record<string, unknown> = { ...record };
  for (const key of Object.keys(copy)) copy[key] = change(copy[key], key);
  return copy;
}
