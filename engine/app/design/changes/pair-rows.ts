/** The rows of one version, as far as they are compared. */
export interface Compared {
  /** For each row, the text of its values in the columns that both versions have. */
  cells: (string | null)[][];
  /** For each row, where it came from. */
  origins: string[];
}

type KeyOf = (side: Compared, row: number) => string;
type Pair = [before: number, after: number];

const MOST_KEY_COLUMNS = 3;

/** Rows with the same key are paired in their order. */
function pairBy(sides: Compared[], left: number[][], keyOf: KeyOf): Pair[] {
  const waiting = new Map<string, number[]>();
  for (const row of left[0].toReversed()) {
    const key = keyOf(sides[0], row);
    if (!waiting.get(key)?.push(row)) waiting.set(key, [row]);
  }
  return left[1].flatMap((row): Pair[] => {
    const twin = waiting.get(keyOf(sides[1], row))?.pop();
    return twin === undefined ? [] : [[twin, row]];
  });
}

const firstColumns =
  (count: number): KeyOf =>
  ({ cells }, row) =>
    JSON.stringify(cells[row].slice(0, count));

/** The fewest first columns that tell all rows apart in both versions, as those of a group or a table's key do. */
function keyLength(sides: Compared[], width: number): number | undefined {
  for (let count = 1; count < width && count <= MOST_KEY_COLUMNS; count++) {
    const isUnique = (side: Compared) =>
      new Set(side.cells.map((_, row) => firstColumns(count)(side, row))).size === side.cells.length;
    if (sides.every(isUnique)) return count;
  }
  return undefined;
}

/**
 * For each later row, the earlier one that it is. Rows are known by their origins. But a changed query numbers its rows
 * anew, and a group may start at another row, so a key is taken where that leaves fewer cells that differ.
 */
export function pairRows(
  before: Compared,
  after: Compared,
  width: number,
): { twins: (number | undefined)[]; key?: number } {
  const sides = [before, after];
  const byValues = firstColumns(width);
  const byOrigin: KeyOf = ({ origins }, row) => origins[row];
  const without = (rows: number[][], pairs: Pair[]) =>
    rows.map((own, side) => {
      const taken = new Set(pairs.map((pair) => pair[side]));
      return own.filter((row) => !taken.has(row));
    });
  const all = sides.map(({ cells }) => [...cells.keys()]);
  const same = pairBy(sides, all, (side, row) => byOrigin(side, row) + byValues(side, row));
  const left = without(all, same);
  const differing = ([one, other]: Pair) =>
    before.cells[one].filter((cell, at) => cell !== after.cells[other][at]).length;
  const outcome = (first: KeyOf, then?: KeyOf, key?: number) => {
    const found = pairBy(sides, left, first);
    const pairs = found.concat(then ? pairBy(sides, without(left, found), then) : []);
    const cells = pairs.reduce((sum, pair) => sum + differing(pair), 0);
    const alone = left[0].length + left[1].length - 2 * pairs.length;
    return { pairs, cost: cells + (alone * width) / 2, key: cells > 0 ? key : undefined };
  };
  let best = outcome(byOrigin, byValues);
  if (best.cost > 0 && width > 1) {
    const key = keyLength(sides, width);
    const other = key ? outcome(firstColumns(key), undefined, key) : outcome(byValues, byOrigin);
    if (other.cost < best.cost) best = other;
  }
  const twins = Array.from<number | undefined>({ length: after.cells.length });
  for (const [one, other] of same.concat(best.pairs)) twins[other] = one;
  return { twins, key: best.key };
}
