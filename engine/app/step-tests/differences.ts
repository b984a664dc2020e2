import type { MarkedRows } from "../../../shared/api/step-tests.ts";
import type { JsonValue, Table } from "../../../shared/fields.ts";
import { counted } from "../../../shared/run-words.ts";

const MOST_LINES = 20;
const MOST_SHOWN_ROWS = 1000;

const shown = (value: JsonValue) => JSON.stringify(value);

/** The positions of the rows that `others` has no equal for. Each of those answers for one row only. */
function unmatched(rows: string[], others: string[]): number[] {
  const left = new Map<string, number>();
  for (const row of others) left.set(row, (left.get(row) ?? 0) + 1);
  return [...rows.keys()].filter((at) => left.set(rows[at], (left.get(rows[at]) ?? 0) - 1).get(rows[at])! < 0);
}

function rowDifferences({ fields, rows: expected }: Table, actual: JsonValue[][], anyOrder: boolean): string[] {
  const [wanted, got] = [expected, actual].map((rows) => rows.map((row) => JSON.stringify(row)));
  const missing = unmatched(wanted, got);
  const extra = unmatched(got, wanted);
  const whole = (row: JsonValue[]) => fields.map(({ name }, at) => `${name} ${shown(row[at])}`).join(", ");
  if (missing.length + extra.length === 0) {
    const moved = anyOrder ? -1 : wanted.findIndex((row, at) => row !== got[at]);
    return moved < 0 ? [] : [`The rows come in another order: row ${moved + 1} is ${whole(actual[moved])}`];
  }
  if (wanted.length === got.length && !anyOrder) {
    return expected.flatMap((row, at) =>
      fields.flatMap(({ name }, column) => {
        const want = shown(row[column]);
        const have = shown(actual[at][column]);
        return want === have ? [] : `Row ${at + 1}, ${name}: expected ${want}, got ${have}`;
      }),
    );
  }
  return [
    ...(wanted.length === got.length ? [] : [`Expected ${counted(wanted.length, "row")}, got ${got.length}`]),
    ...missing.map((at) => `Row ${at + 1} is missing: ${whole(expected[at])}`),
    ...extra.map((at) => `Row ${at + 1} was not expected: ${whole(actual[at])}`),
  ];
}

/** In words, how rows differ from those expected. Only the fields that are expected count. */
export function differences(expected: Table, actual: Table, anyOrder = false): string[] {
  const columns = expected.fields.map(({ name }) => actual.fields.findIndex((field) => field.name === name));
  const odd = expected.fields.flatMap(({ name, type }, at) => {
    if (columns[at] < 0)
      return `There is no field ${name} (the fields are ${actual.fields.map((field) => field.name).join(", ")})`;
    return actual.fields[columns[at]].type === type
      ? []
      : `${name}: expected ${type}, got ${actual.fields[columns[at]].type}`;
  });
  const picked = () => actual.rows.map((row) => columns.map((column) => row[column]));
  const lines = odd.length > 0 ? odd : rowDifferences(expected, picked(), anyOrder);
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), `… and ${lines.length - MOST_LINES} more`] : lines;
}

/** A table with the cells marked in which it differs from `other`. Only the fields that both have count. */
export function markedAgainst(table: Table, other: Table, anyOrder = false): MarkedRows {
  const pairs = table.fields.flatMap(({ name }, own) => {
    const theirs = other.fields.findIndex((field) => field.name === name);
    return theirs < 0 ? [] : [{ own, theirs }];
  });
  const spelt = ({ rows }: Table, side: "own" | "theirs") =>
    rows.map((row) => JSON.stringify(pairs.map((pair) => row[pair[side]])));
  const alone = new Set(unmatched(spelt(table, "own"), spelt(other, "theirs")));
  const goesByPosition = !anyOrder && table.rows.length === other.rows.length;
  const rows = table.rows.slice(0, MOST_SHOWN_ROWS).map((values, at) => {
    const differing = pairs.filter(({ own, theirs }) =>
      goesByPosition ? values[own] !== other.rows[at][theirs] : alone.has(at),
    );
    return { values, marked: differing.map(({ own }) => own) };
  });
  return { fields: table.fields, rows };
}
