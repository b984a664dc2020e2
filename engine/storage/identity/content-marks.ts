import { readFileSync } from "node:fs";
import { parse } from "yaml";

/** What tells a job's file under another name, the surest first: its text, its own name, and its entries' names. */
export function contentMarks(file: string): string[] {
  if (!/\.(job\.yaml|kjb|hwf)$/i.test(file)) return [];
  const marks: string[] = [];
  try {
    const text = readFileSync(file, "utf8");
    marks.push(`text ${text}`);
    if (!/\.yaml$/i.test(file)) return marks;
    const { name, entries }: { name?: string; entries: { name: string }[] } = parse(text, { logLevel: "error" });
    if (name) marks.push(`name ${name}`);
    // Every new job has a Start.
    if (entries.length > 1) marks.push(`entries ${JSON.stringify(entries.map((entry) => entry.name).toSorted())}`);
  } catch {
    // Whoever opens a file that is missing or damaged says so.
  }
  return marks;
}
