export interface Searchable {
  label: string;
  /** What it is called, if the label says more, as `Add Join` does. */
  ownName?: string;
  /** Other names that it is found by. */
  words?: string[];
}

/** `Insert / update` is found as `insert/update`, and `Merge rows (diff)` without its brackets. */
const plain = (text: string) =>
  text
    .toLowerCase()
    .replaceAll(/[\s()/,…-]+/g, " ")
    .trim();

function closeness({ label, ownName = label, words = [] }: Searchable, wanted: string): number {
  const names = [plain(ownName), plain(label)];
  const others = words.map(plain);
  const within = (text: string) => wanted.split(" ").every((part) => text.includes(part));
  return [
    names.includes(wanted),
    names.some((name) => name.startsWith(wanted)),
    ` ${names[1]} `.includes(` ${wanted} `),
    others.includes(wanted),
    ` ${names[1]}`.includes(` ${wanted}`),
    within(names[1]),
    others.some((other) => other.startsWith(wanted)),
    within([names[1], ...others].join(" ")),
  ].indexOf(true);
}

/** The items that match, the closest first, and otherwise in their given order. */
export function search<Item extends Searchable>(items: Item[], text: string): Item[] {
  const wanted = plain(text);
  if (!wanted) return items;
  const scored = items.map((item) => ({ item, score: closeness(item, wanted) })).filter(({ score }) => score >= 0);
  return scored.sort((one, other) => one.score - other.score).map(({ item }) => item);
}
