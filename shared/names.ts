/** Whether two names differ in letter case at most. */
export const sameName = (one: string, other: string | undefined) => one.toLowerCase() === other?.toLowerCase();

/** The name as the list spells it: the very same, or failing that in another letter case. */
export const findName = (names: readonly string[], wanted: string | undefined) =>
  names.find((name) => name === wanted) ?? names.find((name) => sameName(name, wanted));

/** Whether a name stands in some text as a word of its own, in any letter case. */
export function hasWord(text: string, name: string): boolean {
  const escaped = name.replaceAll(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}_])${escaped}(?![\\p{L}\\p{N}_])`, "iu").test(text);
}
