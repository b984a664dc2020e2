import { isTemporal } from "../../../../../shared/fields.ts";
import type { Exact } from "../../../../data/exact.ts";
import { compareExact, decimalFromText } from "../../../../data/exact.ts";
import { isNonFinite } from "../../../../data/non-finite.ts";
import type { Comparing, Dialect } from "../../drivers/dialect.ts";

/** SQLite has no types for decimals and times. It would compare their spellings, and put any text after any number. */

export const ORDER_FUNCTION = "samovar_order";

function numberIn(cell: unknown): Exact | undefined {
  if (typeof cell === "number" || typeof cell === "bigint") return cell;
  const text = typeof cell === "string" || Buffer.isBuffer(cell) ? cell.toString() : "";
  if (isNonFinite(text)) return text;
  if (/^-?\d+(\.\d+)?$/.test(text)) return decimalFromText(text);
  return text.trim() === "" || Number.isNaN(Number(text)) ? undefined : Number(text);
}

/** Orders two numbers exactly, each a number or its digits as text or bytes. Null if either is none. */
export function orderOfNumbers(one: unknown, other: unknown): number | null {
  const left = numberIn(one);
  const right = numberIn(other);
  return left === undefined || right === undefined ? null : compareExact(left, right);
}

/** The usual ways to spell the time that `value` spells. As a list, they still let an index be used. */
const spellingsOf = (value: string) =>
  `WITH given (moment) AS (SELECT rtrim(${value}, 'Z')),
    whole (moment) AS (SELECT moment || substr('0000-00-00 00:00:00.000000', length(moment) + 1) FROM given)
  SELECT replace(substr(moment, 1, size.column1), ' ', gap.column1) || zone.column1
  FROM whole, (VALUES (10), (16), (19), (23), (26)) size, (VALUES (' '), ('T')) gap, (VALUES (''), ('Z')) zone
  WHERE trim(substr(moment, size.column1 + 1), ' :.0') = '' UNION ALL SELECT moment || column1 FROM given, (VALUES (''), ('Z'))`;

/** Without the zeros and separators at its end, every spelling of a time is the same text, and such texts are in order. */
const bare = (time: string) => `rtrim(replace(${time}, 'T', ' '), 'Z0:. ')`;

function compareTimes({ name, operator, value }: Comparing): string {
  if (operator === "=") return `${name} IN (${spellingsOf(value())})`;
  const exact = () => `${bare(name)} ${operator} ${bare(value())}`;
  if (operator === "<>") return exact();
  const sameDayOrBeyond = operator.startsWith(">")
    ? `${name} >= substr(${value()}, 1, 10)`
    : `${name} < substr(${value()}, 1, 10) || '~'`;
  return `${sameDayOrBeyond} AND ${exact()}`;
}

/** A condition that an index can serve, and that every cell meets which the exact comparison would pass. */
function candidates({ name, operator, value, column }: Comparing): string | undefined {
  const holdsText = /char|clob|text/i.test(column.declared) && !/int/i.test(column.declared);
  const cast = (type: string) => `CAST(${value()} AS ${type})`;
  if (operator === "=" && !holdsText) return `${name} IN (${value()}, ${cast("NUMERIC")})`;
  if (operator === "=") {
    const spellings = [
      value(),
      ...["TEXT", "REAL", "INTEGER"].map(cast),
      `printf('%.${column.scale ?? 0}f', ${value()})`,
    ];
    return `${name} IN (${spellings.join()})`;
  }
  if (operator === "<>" || holdsText) return undefined;
  return operator.startsWith(">")
    ? `${name} >= ${cast("NUMERIC")}`
    : `(${name} <= ${cast("NUMERIC")} OR ${name} >= '')`;
}

export const compare: Dialect["compare"] = (comparing) => {
  const { name, operator, value, type } = comparing;
  if (isTemporal(type)) return compareTimes(comparing);
  if (type !== "decimal") return undefined;
  const tests = [candidates(comparing), `${ORDER_FUNCTION}(${name}, ${value()}) ${operator} 0`];
  return tests.filter(Boolean).join(" AND ");
};
