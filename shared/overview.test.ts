import { expect, test } from "vitest";
import { judge } from "./overview.ts";

const usual = { status: "success", elapsed: 60_000, rows: 1000, rejected: 0 };

test.for<[string | undefined, object[], number?]>([
  [undefined, [{ elapsed: 100_000, rows: 700 }]],
  ["failed", [{ status: "running" }, { status: "killed" }]],
  ["failed", [{ retry: true }, { status: "failure" }]],
  ["late", [{ status: "running", late: true }]],
  ["rejected", [{ rejected: 3 }]],
  ["rejected", [{ retry: true, rows: 2 }, { rejected: 3 }], 1],
  [undefined, [{ retry: true, rows: 3 }, { rejected: 3 }], 0],
  ["checks", [{ brokeChecks: true }]],
  ["rows", [{ rows: 0 }]],
  [undefined, [{ status: "stopped", rows: 0 }]],
  ["slow", [{ elapsed: 130_000 }]],
])("a flow's concern is %s after %j", ([concern, latest, rowsLeft]) => {
  const runs = [...latest, {}, {}, {}].map((run) => ({ ...usual, ...run }));
  expect(judge({ runs, failed: 0, rowsLeft }).concern).toBe(concern);
});
