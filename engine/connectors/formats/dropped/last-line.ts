// Many complete files have no final line break, and so has an upload that broke off within a line.
import type { SoundTable } from "./inspect-file.ts";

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
export async function looksCut(table: SoundTable): Promise<boolean> {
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
