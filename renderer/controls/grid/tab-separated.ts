/** Rows as a spreadsheet puts them on the clipboard. */
export function formatTabSeparated(rows: string[][]): string {
  const cell = (text: string) => (/[\t\r\n]|^"/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows.map((row) => row.map(cell).join("\t")).join("\n");
}

export function parseTabSeparated(text: string): string[][] {
  const rows: string[][] = [[]];
  const cells = /(?:"([^"]*(?:""[^"]*)*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/g;
  for (const [, quoted, plain, end] of text.replace(/\r?\n$/, "").matchAll(cells)) {
    rows.at(-1)!.push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "") break;
    if (end !== "\t") rows.push([]);
  }
  return rows;
}
