// What one export puts around a key and another leaves off: outer spaces, and zeros before a whole number.

export const hasOuterSpaces = (key: string) => key !== key.trim();

export const withoutPadding = (key: string) => key.trim().replace(/^0+(?=\d+$)/, "");

export type Padding = (key: string) => string;

/** Pads codes with zeros up to a width, or with none if the width is 0. Other text stays as it is. */
export const zerosUpTo =
  (width: number): Padding =>
  (key) =>
    /^\s*\d+\s*$/.test(key) ? (width > 0 ? key.trim().padStart(width, "0") : withoutPadding(key)) : key;

/** Gives keys the spaces that `example` has. Several at its end are taken to fill a fixed width. Equal ways have equal names. */
export function spacesAsIn(example: string): [name: string, padding: Padding] {
  const before = example.slice(0, example.length - example.trimStart().length);
  const after = example.trimStart().slice(example.trim().length);
  return after.length > 1
    ? [`${before}width ${example.length}`, (key) => (before + key.trim()).padEnd(example.length)]
    : [`${before}key${after}`, (key) => before + key.trim() + after];
}
