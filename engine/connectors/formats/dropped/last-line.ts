// Many complete files have no final line break, and so has an upload that broke off within a line.
import { findField } from "../../../../shared/fields.ts";
import type { Position } from "../../../sdk/position.ts";
import { findLike, repeatsAny } from "./added-rows.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Archive } from "./keyed-rows.ts";
import type { Loaded } from "./ledger.ts";
import { describeLoaded } from "./ledger.ts";
import { isOfSeries } from "./likeness.ts";
import type { DropSettings } from "./settings.ts";
import { isPlainText } from "./tables.ts";

const MOST_COMPARED = 200;

const exactShape = (value: string) => value.replaceAll(/\d/g, "0").replaceAll(/\p{L}/gu, "a");

/** Words and whole numbers may have any length. */
const looseShape = (value: string) => exactShape(value).replace(/0+/, "0").replaceAll(/a+/g, "a");

/** Each way to compare values, and how many must agree in it to show what a column is like. */
const SHAPES = [
  { shapeOf: looseShape, least: 5 },
  { shapeOf: exactShape, least: 10 },
];

/** The last values of a table's last column, and whether its last line lacks cells. */
async function endOf(table?: SoundTable) {
  let values: string[] = [];
  let isMisshapen = false;
  for await (const { table: part } of table?.lastColumn() ?? []) {
    if (part.numbers.length === 0) continue;
    const latest = part.cells[0].strings.slice(-MOST_COMPARED).map((value) => value ?? "");
    values = [...values, ...latest].slice(-MOST_COMPARED);
    isMisshapen = part.faults.at(-1)?.[0] === part.numbers.length - 1;
  }
  return { values, isMisshapen };
}

/** Whether the last line lacks cells, or ends in only the start of what all before it end in, here and in an earlier file. */
async function looksCut(table: SoundTable, earlier?: SoundTable): Promise<boolean> {
  const { values: own, isMisshapen } = await endOf(table);
  const last = own.pop() ?? "";
  if (isMisshapen && last === "") return true;
  const isAlike = earlier?.table.headings.at(-1) === table.table.headings.at(-1);
  const values = [...(await endOf(isAlike ? earlier : undefined)).values, ...own];
  return SHAPES.some(({ shapeOf, least }) => {
    const [usual, ...others] = new Set(values.map(shapeOf));
    return values.length >= least && others.length === 0 && usual !== shapeOf(last) && usual.startsWith(shapeOf(last));
  });
}

const cutShort = (sign: string) =>
  new Error(
    `its last line has no line break, ${sign}, so its upload seems to have broken off. ` +
      "Have it sent again. If it is complete, add the line break, or set unendedFiles: load",
  );

/**
 * For a file with no last line break. Its sender's earlier files are those that are named like it but for their numbers or,
 * if there is none, the last that it shares a row with.
 */
export async function refuseCut(
  label: string,
  tables: SoundTable[],
  loaded: Loaded[],
  archive: Archive,
): Promise<void> {
  const texts = loaded.filter((each) => isPlainText(each.label));
  const series = texts.filter((each) => isOfSeries(label, each));
  const sharing = series.length > 0 ? undefined : await findLike(repeatsAny, texts, tables);
  const earlier = sharing ? [sharing] : series;
  const last = earlier.at(-1);
  if (last && !earlier.some(({ isUnended }) => isUnended)) throw cutShort(`unlike that of ${describeLoaded(last)}`);
  const [before] = (last && (await archive.tablesOf(last))) ?? [];
  if (await looksCut(tables[0], before)) throw cutShort("and stops short of the shape of the others");
}

/** Whether the last column may go into a key. The whole row would then not replace one that was cut. */
export function endsInKey(
  [{ table, columns }]: SoundTable[],
  { fields, fileFields }: DropSettings,
  targets: Position["targets"] = [],
): boolean {
  const last = fields.findIndex(({ name }) => columns[name] === table.headings.length - 1);
  const keys = targets.flatMap(({ keyFields = [] }) => keyFields);
  const facts = fileFields.map(({ name }) => name);
  return last >= 0 && keys.some((name) => !facts.includes(name) && [last, -1].includes(findField(fields, name)));
}
