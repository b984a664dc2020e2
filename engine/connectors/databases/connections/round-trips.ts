import type { Parameter, Sql } from "../drivers/driver.ts";
import { isPlain } from "../drivers/sql-text.ts";
import type { Syntax } from "../drivers/dialect.ts";

/** Text that is sent at once stays under the smallest packet limit that servers are set to. */
const MOST_CHARACTERS = 300_000;
const MOST_STATEMENTS = 1000;

/** Values count by their bytes, as they may be sent in hexadecimal. */
const bytesOf = ({ value }: Parameter) =>
  typeof value === "string" || value instanceof Uint8Array ? Buffer.byteLength(value) : 20;

const sizeOf = ({ text, parameters = [] }: Sql) => parameters.reduce((sum, each) => sum + bytesOf(each), text.length);

/** Cuts a list into parts that each suit one round trip. */
export function* inParts<Item>(items: Item[], size: (item: Item) => number, most = MOST_STATEMENTS): Generator<Item[]> {
  for (let start = 0, end = 0; start < items.length; start = end) {
    let total = size(items[end++]);
    while (end < items.length && end - start < most && (total += size(items[end])) <= MOST_CHARACTERS) end++;
    yield items.slice(start, end);
  }
}

export const lengthOfAll = (texts: string[]) => texts.reduce((sum, text) => sum + text.length + 1, 0);

/** The statements that may be sent together. `oneResultEach` vouches for those that do not look as if they could. */
export function roundTrips(statements: Sql[], syntax: Syntax, oneResultEach = false): Iterable<Sql[]> {
  const together = () => [...new Set(statements.map(({ text }) => text))].every((text) => isPlain(text, syntax));
  return inParts(statements, sizeOf, statements.length > 1 && (oneResultEach || together()) ? MOST_STATEMENTS : 1);
}
