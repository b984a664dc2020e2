import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageFolder } from "../base/built-file.ts";

const names = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(packageFolder(), "docs"), { recursive: true, encoding: "utf8" }).map((name) =>
    join("docs", name),
  ),
];

export const pages = names
  .filter((name) => name.endsWith(".md"))
  .map((name) => ({ name, file: join(packageFolder(), name) }))
  .map((page) => ({ ...page, text: readFileSync(page.file, "utf8") }));

export const FENCE = /^```(\w*) ?(.*)\n([^]*?)^```$/gm;

/** The blocks of code on a page. `mark` is what follows the language, as in "```console test". */
export const fencesOf = (text: string) =>
  [...text.matchAll(FENCE)].map(([, language, mark, body]) => ({ language, mark, body }));

/** The `samovar` lines of a shell block. In a console block, each has the lines that it `prints`. */
export function commandsIn({ language, body }: ReturnType<typeof fencesOf>[number]) {
  if (language !== "sh" && language !== "console") return [];
  const parts = language === "sh" ? body.replaceAll("\\\n", " ").split("\n") : body.split(/^\$ /m);
  return parts
    .filter((part) => part.startsWith("samovar "))
    .map((part) => {
      const [line, ...prints] = part.trimEnd().split("\n");
      const words = line.replace(/\s+#.*/, "").match(/(?:"[^"]*"|\S)+/g)!;
      return { words: words.slice(1).map((word) => word.replaceAll('"', "")), prints };
    });
}

/** The generated pages' examples are run by the tests of the steps and entries. */
export const writtenPages = pages.filter(({ text }) => !text.includes("<!-- Written by scripts/reference.mjs"));

/** The one block of code on a page of the docs that `has` a text. */
export function fenceIn(page: string, has: string) {
  const { text } = pages.find(({ name }) => name === join("docs", page))!;
  const found = fencesOf(text).filter(({ body }) => body.includes(has));
  if (found.length !== 1) throw new Error(`${found.length} examples in ${page} have ${has}, where one should`);
  return found[0];
}

/**
 * An example for a test to run, with `changes` that point it at the test's own servers and folders. Write `page` and
 * `has` out in each call: the manual's tests look for the calls, to find an example that nothing runs.
 */
export const exampleIn = (page: string, has: string, changes: Record<string, string> = {}) =>
  Object.entries(changes).reduce((text, [from, to]) => {
    if (!text.includes(from)) throw new Error(`The example in ${page} no longer has ${from}`);
    return text.replaceAll(from, () => to);
  }, fenceIn(page, has).body);

/** The words of each `samovar` line in a shell example. */
export const wordsOf = (body: string) => commandsIn({ language: "sh", mark: "", body }).map(({ words }) => words);
