import type { TableSettings } from "./table-settings.ts";

export type KnownRows = TableSettings["knownRows"];

/** A row's text without what parts its values, which differs between kinds of files. */
const bare = (text: string) => text.replace(/[^\p{L}\p{N}.-]/gu, "");

/** What the settings say that the row with this text is. */
export function answerFor(known: KnownRows, text: string): "data" | "total" | undefined {
  const wanted = bare(text);
  return known?.findLast(({ row }) => bare(row) === wanted)?.is;
}
