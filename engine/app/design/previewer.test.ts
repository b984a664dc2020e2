import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { scratch } from "../../testing/scratch.ts";
import { Previewer } from "./previewer.ts";

const lines = (header, count, line) => [header, ...Array.from({ length: count }, (_, row) => line(row + 1))].join("\n");

const orders = lines("id,customer,email", 500, (id) => `${id},${1001 - id},User${id}@x.org`);
const read = "{ name: Read, type: text-file-input, file: orders.csv }";

function designer(files = { "orders.csv": orders }) {
  const [folder, previewer] = [scratch(files), new Previewer()];
  const preview = (steps, hops, name, rows = 100, hopTo) => {
    const { flow } = parseFlow(`samovar: 1\nsteps: [${steps}]\nhops: [${hops}]`, "a.transform.yaml");
    return previewer.preview({ file: join(folder, "a.transform.yaml"), flow }, name, rows, hopTo);
  };
  const values = ({ id }, view = {}, whole = false) =>
    previewer
      .table(id)
      .page(view, 0, 1e6, previewer.sources, whole)
      .map((row) => row.values);
  return { folder, previewer, preview, values };
}

const marks = ({ fields }) =>
  Object.fromEntries(fields.filter(({ mark }) => mark).map(({ name, mark }) => [name, mark]));

test("a source gives exactly the sample, and says so only if it has more", async () => {
  const { preview } = designer();
  const sample = await preview([read], [], "Read");
  expect(sample.tables[0].rowCount).toBe(100);
  expect(sample.cuts).toEqual([{ step: "Read", rows: 100 }]);
  expect((await preview([read], [], "Read", 500)).cuts).toEqual([]);
});

test("added and changed columns are marked, and sorting changes none", async () => {
  const { preview } = designer();
  const formulas =
    "[{ field: email, expression: lower(email) }, { field: id, expression: id }, { field: n, expression: id * 2 }]";
  const steps = [
    read,
    `{ name: F, type: formula, formulas: ${formulas} }`,
    "{ name: S, type: sort, by: [{ field: customer }] }",
  ];
  const hops = ["{ from: Read, to: F }", "{ from: F, to: S }"];
  expect(marks((await preview(steps, hops, "F")).tables[0])).toEqual({ email: "changed", n: "added" });
  const sorted = await preview(steps, hops, "S");
  expect(marks(sorted.tables[0])).toEqual({});
  expect(sorted.partial).toEqual(["S"]);
});

test("a lookup finds keys far beyond the sample, so it needs no warning", async () => {
  const { preview, values } = designer({
    "orders.csv": orders,
    "names.csv": lines("key,name", 1000, (id) => `${id},n${id}`),
  });
  const steps = [
    read,
    "{ name: Names, type: text-file-input, file: names.csv }",
    "{ name: L, type: lookup, keys: [{ field: customer, lookup: key }], values: [{ field: name }] }",
  ];
  const { tables, partial } = await preview(
    steps,
    ["{ from: Read, to: L }", "{ from: Names, to: L, input: lookup }"],
    "L",
    10,
  );
  expect(values(tables[0])[0]).toEqual([1, 1000, "User1@x.org", "n1000"]);
  expect(partial).toEqual([]);
});

test("failing rows are shown with their source and cause, and the others go on", async () => {
  const { preview } = designer({ "orders.csv": "n\n1\nx\n3" });
  const typed = "{ name: Read, type: text-file-input, file: orders.csv, fields: [{ name: n, type: integer }] }";
  const { tables, firstFailure } = await preview([typed], [], "Read");
  expect(tables.map(({ port, rowCount }) => [port, rowCount])).toEqual([
    ["main", 2],
    ["rejected", 1],
  ]);
  expect(tables[1].firstRows[0]).toMatchObject({ source: "orders.csv line 3", marked: [0] });
  expect(firstFailure).toContain('n "x" is not');
  const routed = await preview(
    [typed, "{ name: Bad, type: dummy }"],
    ["{ from: Read, output: rejected, to: Bad }"],
    "Bad",
  );
  expect(routed.tables[0].firstRows).toMatchObject([
    { source: "orders.csv line 3", values: ["x", 1, expect.any(String), "n", expect.any(String)] },
  ]);
});

test("an output is not run", async () => {
  const { preview, folder } = designer();
  const { notRun, tables } = await preview(
    [read, "{ name: W, type: text-file-output, file: out.csv }"],
    ["{ from: Read, to: W }"],
    "W",
  );
  expect([notRun, tables[0].rowCount, existsSync(join(folder, "out.csv"))]).toEqual([true, 100, false]);
});

test("rows are kept until the file changes or they are forgotten", async () => {
  const { preview, previewer, folder } = designer();
  const table = async () => previewer.table((await preview([read], [], "Read")).tables[0].id);
  expect(await table()).toBe(await table());
  writeFileSync(join(folder, "orders.csv"), "id\n7");
  expect((await table()).length).toBe(1);
  const { tables } = await preview([read], [], "Read");
  previewer.forget();
  expect((await preview([read], [], "Read")).tables[0].id).not.toBe(tables[0].id);
});

test("the step at fault is named, however far upstream", async () => {
  const { preview } = designer();
  const steps = [read, "{ name: F, type: filter, condition: nope > 1 }", "{ name: D, type: dummy }"];
  const { failure } = await preview(steps, ["{ from: Read, to: F }", "{ from: F, to: D }"], "D");
  expect(failure).toEqual({ step: "F", message: expect.stringContaining("nope") });
});

test("a round-robin hop shows its own share", async () => {
  const { preview, values } = designer();
  const steps = [read.replace(" }", ", roundRobin: true }"), "{ name: A, type: dummy }", "{ name: B, type: dummy }"];
  const hops = ["{ from: Read, to: A }", "{ from: Read, to: B }"];
  for (const { tables } of [await preview(steps, hops, "Read", 4, "B"), await preview(steps, hops, "B", 4)]) {
    expect(values(tables[0]).map(([id]) => id)).toEqual([2, 4]);
  }
});

test("rows are sorted, searched, profiled and cut", async () => {
  const memo = "m".repeat(1_000_000);
  const { preview, values, previewer } = designer({ "orders.csv": `n,note\n10,${memo}\n9,""\n,Ab\n9,` });
  const [table] = (await preview([read], [], "Read")).tables;
  expect(values(table, { sort: { column: 0, descending: false } }).map(([n]) => n)).toEqual([null, 9, 9, 10]);
  expect(values(table, { search: "aB" })).toEqual([[null, "Ab"]]);
  expect(table.firstRows[0]).toMatchObject({ cut: [1], values: [10, memo.slice(0, 300)] });
  expect(values(table, {}, true)[0][1]).toHaveLength(1_000_000);
  expect(previewer.table(table.id).profile(0)).toMatchObject({ nulls: 1, distinct: 2, range: ["9", "10"] });
  expect(previewer.table(table.id).profile(1)).toMatchObject({ nulls: 1, empty: 1, distinct: 3 });
});
