import { sameName } from "../../../../shared/names.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { MOST_ROWS_ABOVE_HEADINGS, orderOfColumns } from "../detection/append-by-heading.ts";
import { openWorkbook } from "./open-workbook.ts";
import type { SheetContent } from "./sheet-content.ts";

/** The first rows of a sheet that hold anything, from where the content's table starts. */
async function firstRows(file: ListedFile, { name, firstRow, firstColumn }: SheetContent): Promise<string[][]> {
  const book = await openWorkbook(file);
  try {
    const sheet = book.sheets.findIndex((each) => sameName(each.name, name));
    const rows: string[][] = [];
    for await (const some of sheet < 0 ? [] : book.rows(sheet)) {
      for (const { number, cells } of some) {
        const row = Array.from(cells.slice(firstColumn), (cell) => cell ?? "");
        if (number > firstRow && row.some(Boolean) && rows.push(row) === MOST_ROWS_ABOVE_HEADINGS) return rows;
      }
    }
    return rows;
  } finally {
    await book.close();
  }
}

/** The content with its columns in the order that its sheet of a workbook has them. Throws if that has others. */
export async function underHeadings(
  content: SheetContent,
  headings: string[],
  file: ListedFile,
  required: boolean,
): Promise<SheetContent> {
  const rows = await firstRows(file, content);
  const order = orderOfColumns(headings, { label: `the sheet ${content.name}`, rows, required, mayHaveMore: true });
  if (!order) return content;
  const inOrder = <Item>(items: Item[]) => order.map((index) => items[index]);
  return {
    ...content,
    headings: content.headings && inOrder(content.headings),
    formats: inOrder(content.formats),
    widths: inOrder(content.widths),
    *cells(from1904) {
      for (const columns of content.cells(from1904)) yield inOrder(columns);
    },
  };
}
