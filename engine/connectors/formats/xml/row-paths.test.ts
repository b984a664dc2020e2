import fc from "fast-check";
import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";
import { rowPath } from "./row-paths.ts";
import { xmlRows } from "./xml-rows.ts";

const { element } = fc.letrec<{ element: string }>((tie) => ({
  element: fc
    .tuple(
      fc.constantFrom("a", "a", "b"),
      fc.constantFrom("", ' k="1"', ' k="2"', ' k="/]"'),
      fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(["1"], ["2"]),
        fc.array(tie("element"), { minLength: 2, maxLength: 4 }),
        fc.array(tie("element"), { maxLength: 3 }),
      ),
    )
    .map(([name, attribute, inner]) => `<${name}${attribute}>${inner.join("")}</${name}>\n`),
}));
const document = fc.array(element, { minLength: 3, maxLength: 5 }).map((all) => `<a k="1">${all.join("")}</a>`);
const predicates =
  "[@k] [@k='/]'] [not(@k=2)] [2] [position()>1] [b] [.=1] [a[@k]/b] [@k][2] [count(*)] [normalize-space()=2] [last()] [../@k=1]";
const step = fc.tuple(
  fc.constantFrom("a", "*", "a", "b"),
  fc.oneof(fc.constant(""), fc.constantFrom(...predicates.split(" "))),
);
const path = fc
  .tuple(fc.constantFrom("/a/", "/*[@k]/", "//"), fc.array(step, { minLength: 1, maxLength: 2 }))
  .map(([start, steps]) => start + steps.map((each) => each.join("")).join("/"));
const outside = fc.constantFrom("@k", "../@k", "../b", "/a/b", "../../b");

test("streamed rows are those that XPath finds in the whole document", async () => {
  let found = 0;
  await fc.assert(
    fc.asyncProperty(document, path, outside, async (text, spelt, other) => {
      const fields = [
        { name: "own", path: ".", asXml: true },
        { name: "other", path: other },
      ];
      const settings = { file: "a.xml", fields, repeats: "first", requirePaths: false };
      const read = async (rows: string) => {
        const run = await runStep("xml-input", { ...settings, rows }, { files: { "a.xml": text } });
        expect(run.error).toBeUndefined();
        return run.rows;
      };
      const expected = await read(`(${spelt})`);
      found += expected.length;
      expect(await read(spelt)).toEqual(expected);
    }),
    { seed: 1, numRuns: 60 },
  );
  expect(found).toBeGreaterThan(40);
});

test.each(["/a/b[@k=1]", "/a[@k]/b[c]", "/a/b[c]/c", "//b[position()>0]", "//b/c"])(
  "%s gives rows before the document has ended",
  async (rows) => {
    const reading = xmlRows(['<a k="1"><b k="1"><c/></b>', "</a>"], rowPath(rows), 0, (row) => row.line);
    expect((await reading.next()).value).toEqual([1]);
  },
);
