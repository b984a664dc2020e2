// Many complete files have no final line break, and so has an upload that broke off within a line.
import { findField } from "../../../../shared/fields.ts";
import type { Position } from "../../../sdk/position.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded } from "./ledger.ts";
import type { DropSettings } from "./settings.ts";

const MOST_COMPARED = 200;

const exactShape = (value: string) => value.replaceAll(/\d/g, "0").replaceAll(/\p{L}/gu, "a");

/** Words and whole numbers may have any length. */
const looseShape = (value: string) => exactShape(value).replace(/0+/, "0").replaceAll(/a+/g, "a");

/** Each way to compare values, and how many must agree in it to show what a column is like. */
const SHAPES = [
  { shapeOf: looseShape, least: 5 },
  { shapeOf: exactShape, least: 10 },
];

/** Whether the last line lacks cells, or ends in only the start of what all the lines before it end in. */
async function looksCut(table: SoundTable): Promise<boolean> {
  let values: string[] = [];
  let isMisshapen = false;
  for await (const { table: part } of table.lastColumn()) {
    if (part.numbers.length === 0) continue;
    const latest = part.cells[0].strings.slice(-MOST_COMPARED).map((value) => value ?? "");
    values = [...values, ...latest].slice(-MOST_COMPARED);
    isMisshapen = part.faults.at(-1)?.[0] === part.numbers.length - 1;
  }
  const last = values.pop() ?? "";
  if (isMisshapen && last === "") return true;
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

/** For a file with no last line break. The habit of its sender decides or, until there is one, the look of that line. */
export async function refuseCut(earlier: Loaded[], [table]: SoundTable[]): Promise<void> {
  const unended = earlier.filter(({ isUnended }) => isUnended).length;
  if (earlier.length > 1 && unended === 0) throw cutShort("unlike those of the earlier files of its kind");
  if (unended < 2 && (await looksCut(table))) throw cutShort("and stops short of the shape of the others");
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
