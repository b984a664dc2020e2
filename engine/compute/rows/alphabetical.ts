import type { Column } from "../../data/column.ts";
import { asText } from "../../data/column.ts";
import { TextColumn } from "../../data/text-column.ts";

/** The finest difference that tells two texts apart. */
export type Strength = "letters" | "accents" | "case";

const SIGNS = "_,;:!?/.`^~'\"()[]{}@$*\\&#%+<=>|";
const ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u030d\u0308\u030b\u0303\u0307\u0304\u0337\u0327\u0328\u0323";
/** These decide only between texts whose letters are the same. */
const MINOR = /[\s\p{Mn}\p{Pd}]/u;
const LIGATURES: Record<string, string | undefined> = { ß: "ss", æ: "ae", œ: "oe", þ: "th" };

/** Signs come before digits, and digits before letters. */
function letterWeight(character: string): string {
  const sign = SIGNS.indexOf(character);
  return sign >= 0 ? String.fromCharCode(4 + sign) : (LIGATURES[character] ?? character);
}

function minorWeight(character: string): string {
  if (!MINOR.test(character)) return "\x02";
  const accent = ACCENTS.indexOf(character);
  return /\s/.test(character) ? "\x03" : accent >= 0 ? String.fromCharCode(4 + accent) : character;
}

/** Text that sorts by character code as the given text does in an English dictionary. */
function keyOf(text: string, strength: Strength): string {
  const characters = Array.from(text.normalize("NFD"));
  const lowered = characters.map((character) => character.toLowerCase());
  const levels = [lowered.filter((character) => !MINOR.test(character)).map(letterWeight)];
  if (strength !== "letters") levels.push(lowered.map(minorWeight));
  if (strength === "case") levels.push(characters.map((character, at) => (character === lowered[at] ? "a" : "b")));
  return levels.map((weights) => `${weights.join("")}\x01`).join("");
}

export const alphabeticalKeys = (column: Column, strength: Strength): Column =>
  TextColumn.fromStrings(asText(column).strings.map((text) => text && keyOf(text, strength)));
