import { expect, test } from "vitest";
import { runTestFlow } from "../../testing/run.ts";

const grid = (name, fields, row) => ({
  name,
  type: "data-grid",
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
  rows: [row],
});

function meet(other, { mixedTypes = "convert", isLast = true } = {}) {
  const steps = [grid("A", { id: "integer", name: "text" }, [1, "a"]), other, { name: "Both", type: "dummy" }];
  const hops = ["A", "B"].map((from) => ({ from, to: "Both" }));
  if (!isLast) {
    steps.push({ name: "After", type: "dummy" });
    hops.push({ from: "Both", to: "After" });
  }
  return runTestFlow(JSON.stringify({ samovar: 1, conventions: { mixedTypes }, steps, hops }));
}

const unlike = grid("B", { cause: "text", id: "text", size: "integer" }, ["late", "x", 2]);

test("where types may be mixed, unlike hops are merged by name into a last step", async () => {
  expect((await meet(unlike)).rows("Both")).toEqual([
    ["1", "a", null, null],
    ["x", null, "late", 2],
  ]);
  for (const options of [{ mixedTypes: "error" }, { isLast: false }])
    expect((await meet(unlike, options)).error.message).toContain("do not fit together");
});

test("a hop that only has more fields is merged before other steps too", async () => {
  const longer = grid("B", { id: "integer", name: "text", size: "integer" }, [2, "b", 3]);
  expect((await meet(longer, { isLast: false })).rows("After")).toEqual([
    [1, "a", null],
    [2, "b", 3],
  ]);
});

test("hops with other names go by position, unless that would put a field's values under another name", async () => {
  const renamed = grid("B", { id: "integer", label: "text" }, [2, "b"]);
  expect((await meet(renamed, { mixedTypes: "error" })).rows("Both")[1]).toEqual([2, "b"]);
  const shifted = grid("B", { number: "integer", id: "text" }, [2, "b"]);
  expect((await meet(shifted, { mixedTypes: "error" })).error.message).toContain("id is in another place");
  expect((await meet(shifted)).rows("Both")[1]).toEqual([2, "b"]);
});
