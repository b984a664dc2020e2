export interface Searchable {
  label: string;
  /** Other names that it is found by. */
  words?: string[];
}

function closeness({ label, words = [] }: Searchable, wanted: string): number {
  const name = label.toLowerCase();
  const others = words.map((word) => word.toLowerCase());
  const within = (text: string) => wanted.split(/\s+/).every((part) => text.includes(part));
  const tests = [name === wanted, name.startsWith(wanted), others.includes(wanted), ` ${name}`.includes(` ${wanted}`)];
  return [...tests, within(name), within([name, ...others].join(" "))].indexOf(true);
}

/** The items that match, the closest first, and otherwise in their given order. */
export function search<Item extends Searchable>(items: Item[], text: string): Item[] {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return items;
  const scored = items.map((item) => ({ item, score: closeness(item, wanted) })).filter(({ score }) => score >= 0);
  return scored.sort((one, other) => one.score - other.score).map(({ item }) => item);
}
