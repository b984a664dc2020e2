/** `flatMap` for work that is awaited, one item after another. */
export async function flatMapInTurn<Item, Result>(
  items: readonly Item[],
  work: (item: Item, index: number) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[][] = [];
  for (const [index, item] of items.entries()) results.push(await work(item, index));
  return results.flat();
}
