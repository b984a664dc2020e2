// Two files may agree in the columns that both have, while one has values in an optional column that the other lacks.
import type { Growth } from "./added-rows.ts";
import { findGrowth, findLike, repeatsAny } from "./added-rows.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded, TableContent } from "./ledger.ts";

type TablesOf = (loaded: Loaded) => Promise<SoundTable[] | undefined>;

/** So many loaded files are read again for one file, at most. */
const MOST_READ_AGAIN = 20;

/** The optional fields that one of the tables has and the loaded file lacked or, without `isPresent`, the other way round. */
export function differingFields(tables: SoundTable[], { contents = [] }: Loaded, isPresent: boolean): string[] {
  const differs = (heading: string) => contents.some(({ headings }) => headings.includes(heading) !== isPresent);
  const fields = tables.flatMap(({ optional }) => optional);
  return [
    ...new Set(fields.filter((each) => each.isPresent === isPresent && differs(each.heading)).map(({ name }) => name)),
  ];
}

/** Whether the rows that a file shares with a loaded one have values in an optional column that this one lacked. */
export async function fillsColumn(tables: SoundTable[], { start }: Growth, tablesOf: TablesOf): Promise<boolean> {
  const further = differingFields(tables, start, true);
  if (further.length === 0) return false;
  const own = tables.flatMap(({ sums, optional }) => {
    const headings = optional.filter(({ name }) => further.includes(name)).map(({ heading }) => heading);
    return sums.columns.headings.flatMap((heading, at) =>
      headings.includes(heading) ? [{ heading, type: sums.columns.types[at] }] : [],
    );
  });
  // The loaded file may have had the column before the step had a field for it.
  const sent = start.hasUnread ? await tablesOf(start) : undefined;
  const contents = (sent?.map(({ sums }) => sums.content(false)) ?? start.contents!).map((content) => {
    const columns = new Map(own.map(({ heading, type }) => [heading, type]));
    for (const [at, heading] of content.headings.entries()) columns.set(heading, content.types[at]);
    return { ...content, headings: [...columns.keys()], types: [...columns.values()] };
  });
  return !(await findGrowth([{ ...start, contents }], tables));
}

/** The rows of a loaded table in the columns that another has too. */
async function inSharedColumns(loaded: SoundTable, { sums: { columns } }: SoundTable): Promise<TableContent[]> {
  const isShared = (_: unknown, at: number) => loaded.sums.columns.headings.includes(columns.headings[at]);
  const sums = await loaded.sumsBy({
    headings: columns.headings.filter(isShared),
    types: columns.types.filter(isShared),
  });
  return sums ? [sums.content(true)] : [];
}

/**
 * The loaded files that had an optional column which these tables lack, and may have their rows. Each is given without such
 * columns, the latest first. One that is gone is given in its required columns. `last` is given even with no sign of equal rows.
 */
export async function* narrowed(files: Loaded[], tables: SoundTable[], tablesOf: TablesOf, last?: Loaded) {
  const wider = files.filter((each) => differingFields(tables, each, false).length > 0);
  let readAgain = 0;
  for (const file of wider.toReversed()) {
    const required = { ...file, contents: file.contents!.flatMap((content) => content.required ?? []) };
    const isKnown = required.contents.length > 0;
    if (isKnown && file !== last && !(await findLike(repeatsAny, [required], tables))) continue;
    const sent = file === last || readAgain++ < MOST_READ_AGAIN ? await tablesOf(file) : undefined;
    const contents: TableContent[] = [];
    for (const each of sent ?? []) for (const table of tables) contents.push(...(await inSharedColumns(each, table)));
    yield { file, narrow: sent ? { ...file, contents } : required };
  }
}
