import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { samovar } from "../../engine/testing/command.ts";
import { exampleIn, wordsOf } from "../../engine/testing/manual.ts";
import { scratch } from "../../engine/testing/scratch.ts";

const flow = `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: orders.csv, fields: [{ name: id, type: integer }, { name: note }] }
  - { name: Price, type: formula, formulas: [{ field: price, expression: id * 2 }] }
  - { name: Tax, type: formula, formulas: [{ field: gross, expression: price + 1 }] }
  - { name: Write, type: text-file-output, file: out.csv }
hops:
  - { from: Read, to: Price }
  - { from: Price, to: Tax }
  - { from: Tax, to: Write }
`;

test("a folder's changed flows are listed with their steps, the columns downstream and the rows, as text or a page", () => {
  const folder = scratch({
    "a.transform.yaml": flow,
    "same.transform.yaml": flow,
    "orders.csv": "id,note\n2,b\n3,<b>c</b>\n",
  });
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...words], { cwd: folder });
  git("init", "--quiet", "--initial-branch", "main");
  git("add", ".");
  git("commit", "--quiet", "--message", "First");
  writeFileSync(join(folder, "a.transform.yaml"), flow.replace("id * 2", "id + 2"));
  writeFileSync(join(folder, "same.transform.yaml"), `# Only a comment\n${flow}layout: { Read: [1, 2] }`);

  expect(samovar(folder, "diff", ".", "--rows").stdout).toBe(`a.transform.yaml, from HEAD to the working copy

Steps
  ~ Price
      ~ Formulas
          - { field: price, expression: id * 2 }
          + { field: price, expression: id + 2 }

May be affected
  Price: price
  Tax: price, gross
  Write, which writes out.csv: price, gross

Rows of Write
  1 row changed, 1 the same.
                        id  note      price  gross
  -  orders.csv line 3  3   <b>c</b>  [6]    [7]
  +  orders.csv line 3  3   <b>c</b>  [5]    [6]
`);
  expect(existsSync(join(folder, "out.csv"))).toBe(false);

  samovar(folder, "diff", "same.transform.yaml", "a.transform.yaml", "--rows", "--html", "page.html");
  const page = readFileSync(join(folder, "page.html"), "utf8");
  expect(page).toContain(`&lt;b&gt;c&lt;/b&gt;<td class="number differs">5`);
  samovar(folder, ...wordsOf(exampleIn("changes.md", "--from main"))[0]);
  expect(readFileSync(join(folder, "changes.html"), "utf8")).toContain("id + 2");
  expect(samovar(folder, "diff", ".", "--from", "nope")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"nope"'),
  });
});
