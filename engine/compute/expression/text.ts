import { formatCount } from "../../../shared/run-words.ts";
import { ValueError } from "../../base/errors.ts";

const LONGEST_MADE = 10_000_000;

/** Refuses to make more text than anyone could mean to. */
export function demandLength(length: number): void {
  if (length <= LONGEST_MADE) return;
  const detail = `the limit is ${formatCount(LONGEST_MADE)} characters`;
  throw new ValueError({ reason: "gives too long a text", code: "TOO_LONG", detail });
}

/** In code points, so an emoji counts once. */
export const characterCount = (text: string) => (/[\ud800-\udbff]/.test(text) ? Array.from(text).length : text.length);

function padding(text: string, length: number, filler: string): string {
  demandLength(length);
  const missing = length - characterCount(text);
  if (missing <= 0 || filler === "") return "";
  if (filler.length === 1) return filler.repeat(missing);
  const characters = Array.from(filler);
  return (
    filler.repeat(Math.floor(missing / characters.length)) + characters.slice(0, missing % characters.length).join("")
  );
}

/** Padding never cuts. */
export const padLeft = (text: string, length: number, filler = " ") => padding(text, length, filler) + text;
export const padRight = (text: string, length: number, filler = " ") => text + padding(text, length, filler);

/** Each word with a capital and the rest small. A word starts after anything but a letter, digit or underscore. */
export const initCap = (text: string) =>
  text.toLowerCase().replace(/(?<![\p{L}\p{M}\p{N}_])\p{L}/gu, (letter) => {
    const capital = letter.toUpperCase();
    return capital.length === letter.length ? capital : letter;
  });

export const onlyDigits = (text: string) => text.replace(/\P{Nd}+/gu, "");
export const removeDigits = (text: string) => text.replace(/\p{Nd}+/gu, "");
export const removeAccents = (text: string) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]+/g, "")
    .normalize();

/** Whether text fits a pattern of SQL's `like`. Each `%` takes as little as it can, so nothing is tried twice. */
export function likeRegex(pattern: string, ignoreCase: boolean): RegExp {
  const parts = [""];
  for (const [piece] of pattern.matchAll(/\\?[^]/gu)) {
    const character = piece.length > 1 ? piece.replace(/^\\/, "") : piece;
    if (piece === "%") parts.push("");
    else parts[parts.length - 1] += piece === "_" ? "." : `\\u{${character.codePointAt(0)!.toString(16)}}`;
  }
  const middle = parts.slice(1, -1).map((part, index) => `(?=(.*?${part}))\\${index + 1}`);
  const last = parts.length > 1 ? `.*${parts.at(-1)}` : "";
  return new RegExp(`^${parts[0]}${middle.join("")}${last}$`, ignoreCase ? "sui" : "su");
}
