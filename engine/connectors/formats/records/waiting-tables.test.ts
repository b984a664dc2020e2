import { expect, test, vi } from "vitest";
import { SpillFile } from "../../../data/spill-file.ts";
import { runStep } from "../../../testing/run.ts";

const long = "é".repeat(2000);
const numbers = [...Array(1500).keys()];
const text = (at: number) => (at % 7 === 0 ? null : long + at);
const json = (page: number) => JSON.stringify({ items: numbers.map((n) => ({ n, text: text(n) })), page });
const xml = (page: number) =>
  `<o>${numbers.map((n) => `<l><n>${n}</n>${text(n) ? `<text>${text(n)}</text>` : ""}</l>`).join("")}<page>${page}</page></o>`;

test.each([
  ["json", `${json(1)} ${json(2)}`, "$.items[*]", "$.page"],
  ["xml", `<r>${xml(1)}${xml(2)}</r>`, "/r/o/l", "../page"],
])("%s rows that wait for a later value do so on disk beyond the memory budget", async (kind, content, rows, path) => {
  const spilled = vi.spyOn(SpillFile.prototype, "append");
  const fields = [{ name: "n", type: "integer" }, { name: "text" }, { name: "page", type: "integer", path }];
  const run = await runStep(`${kind}-input`, { file: "a", rows, fields }, { files: { a: content }, memory: 2 ** 20 });
  expect(run.rows).toEqual([1, 2].flatMap((page) => numbers.map((n) => [n, text(n), page])));
  expect(spilled).toHaveBeenCalled();
  spilled.mockRestore();
});
