import { once } from "node:events";
import { errorCode } from "../engine/base/errors.ts";

/** Users' text could otherwise move the cursor or recolour the terminal. */
export const visible = (text: string) => text.replace(/[\x00-\x1F\x7F-\x9F]/g, " ");

/** Prints rows in aligned columns. */
export function printTable(rows: string[][]): void {
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => visible(cell).padEnd(widths[column]))
        .join("  ")
        .trimEnd(),
    );
}

/** Prints text of any length, as fast as it is read. A reader that leaves early, as `head` does, ends it quietly. */
export async function printAll(pieces: Iterable<string>): Promise<void> {
  process.stdout.on("error", () => {});
  try {
    for (const piece of pieces) if (!process.stdout.write(piece)) await once(process.stdout, "drain");
  } catch (error) {
    if (errorCode(error) !== "EPIPE") throw error;
  }
}
