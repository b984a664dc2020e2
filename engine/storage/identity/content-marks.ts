import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "yaml";

const isJob = (file: string) => /\.(job\.yaml|kjb|hwf)$/i.test(file);

interface Outline {
  name?: string;
  entries: { name: string }[];
  steps: { name: string; type: string }[];
}

/**
 * What tells a flow's file under another name, the surest first. A job has its text, its own name, and its entries' names.
 * Many transformations have steps of the same names, so one must keep its text but for its name, or its file's name.
 */
export function marksOf(file: string, text: string): string[] {
  const marks = [`text ${text}`];
  if (!/\.yaml$/i.test(file)) return marks;
  try {
    const { name, ...rest }: Outline = parse(text, { logLevel: "error" });
    if (!isJob(file)) {
      const steps = rest.steps.map((step) => [step.name, step.type]);
      return [...marks, `unnamed ${JSON.stringify(rest)}`, `steps ${basename(file)} ${JSON.stringify(steps)}`];
    }
    if (name) marks.push(`name ${name}`);
    // Every new job has a Start.
    if (rest.entries.length > 1)
      marks.push(`entries ${JSON.stringify(rest.entries.map((entry) => entry.name).toSorted())}`);
  } catch {
    // Whoever opens a file that is damaged says so.
  }
  return marks;
}

/** The marks of a job's file on the disk. */
export function contentMarks(file: string): string[] {
  try {
    return isJob(file) ? marksOf(file, readFileSync(file, "utf8")) : [];
  } catch {
    // Whoever opens a file that is missing says so.
    return [];
  }
}
