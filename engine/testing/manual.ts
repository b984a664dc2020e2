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

/** The code in one language on a page of the docs. */
export const codeIn = (page: string, language: string) =>
  fencesOf(pages.find(({ name }) => name === join("docs", page))!.text)
    .filter((fence) => fence.language === language)
    .map(({ body }) => body);
