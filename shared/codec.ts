import { parse, stringify } from "devalue";

/** The longest message that is sent. A longer one fails its own call, and leaves the connection as it was. */
export const MOST_MESSAGE_CHARACTERS = 100_000_000;

/** In UTF-8, a UTF-16 code unit takes at most three bytes. */
export const MOST_MESSAGE_BYTES = 3 * MOST_MESSAGE_CHARACTERS;

/** Objects that devalue refuses: instances of classes, and those keyed by a step or field that is called `__proto__`. */
function needsEntries(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return Object.hasOwn(value, "__proto__");
  return Object.prototype.toString.call(value) === "[object Object]";
}

const reducers = {
  // Text that cannot fit is refused before it is scanned.
  TooLong(value: unknown) {
    if (typeof value === "string" && value.length >= MOST_MESSAGE_CHARACTERS) throw tooLarge();
    return false;
  },
  Entries: (value: unknown) => needsEntries(value) && Object.entries(value),
  Error: (value: unknown) => value instanceof Error && [value.message],
  // A Buffer is a view of a pool that holds other data too, so only its own bytes are copied.
  Bytes: (value: unknown) => value instanceof Uint8Array && new Uint8Array(value).buffer,
};

const revivers = {
  Entries: (entries: [string, unknown][]) => Object.fromEntries(entries),
  Error: ([message]: [string]) => new Error(message),
  Bytes: (buffer: ArrayBuffer) => new Uint8Array(buffer),
};

const tooLarge = () =>
  new Error(`This is too large to show or send: the limit is ${MOST_MESSAGE_CHARACTERS / 1e6} million characters`);

/** A message as text. Unlike JSON it keeps bigints, NaN, infinities, undefined, dates, bytes, maps and sets. */
export function encodeMessage(message: unknown): string {
  let text: string;
  try {
    text = stringify(message, reducers);
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : error;
  }
  if (text.length > MOST_MESSAGE_CHARACTERS) throw tooLarge();
  return text;
}

export const decodeMessage = (text: string): unknown => parse(text, revivers);
