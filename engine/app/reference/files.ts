import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Book } from "../../../shared/api/manual.ts";
import { packageFolder } from "../../base/built-file.ts";
import { withSupportedTables } from "../../kettle/importer/supported.ts";
import { articles } from "./articles.ts";
import { flowSchema } from "./json-schema.ts";
import { markdownPage } from "./markdown.ts";
import { setUpEngine } from "../set-up.ts";

/** The generated files of `docs/`, by name. */
export async function referenceFiles(): Promise<Record<string, string>> {
  setUpEngine();
  const all = await articles();
  const page = (name: Book, title: string, introduction: string) =>
    markdownPage(
      title,
      introduction,
      all.filter(({ book }) => book === name),
    );
  const settings = (thing: string, schema: string) =>
    `In a file, each ${thing} has a \`name\` and a \`type\`, and its settings stand beside them. ` +
    `An editor can check and complete them with [${schema}](${schema}).`;
  // One line for each type, so that a change to one step is a change to one line.
  const json = (schema: object) => `${JSON.stringify(schema).replaceAll(/\{"if":|\{"const":(?="[^"]+",)/g, "\n$&")}\n`;
  return {
    "steps.md": page("steps", "Steps", `The steps of a transformation. ${settings("step", "transform.schema.json")}`),
    "entries.md": page(
      "entries",
      "Entries",
      `The entries of a [job](jobs.md). ${settings("entry", "job.schema.json")}`,
    ),
    "functions.md": page(
      "functions",
      "Function reference",
      "What [expressions](expressions.md) and [scripts](javascript.md) can call.",
    ),
    "kettle.md": await withSupportedTables(
      readFileSync(join(packageFolder(), "docs", "kettle.md"), "utf8").replaceAll("\r\n", "\n"),
    ),
    "transform.schema.json": json(await flowSchema("transformation")),
    "job.schema.json": json(await flowSchema("job")),
  };
}
