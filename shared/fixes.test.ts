import { expect, test } from "vitest";
import { applyFix, isApplied } from "./fixes.ts";

test("a fix sets, unsets and reaches into lists and groups, and leaves the rest", () => {
  const settings = { file: "${IN}/a.csv", skipLines: 2, fields: [{ name: "a" }, { name: "b" }] };
  const fix = { label: "Fix", settings: { skipLines: null, "fields.1.type": "date", "paging.first": 0 } };
  expect(isApplied(settings, fix)).toBe(false);
  applyFix(settings, fix);
  expect(settings).toEqual({
    file: "${IN}/a.csv",
    fields: [{ name: "a" }, { name: "b", type: "date" }],
    paging: { first: 0 },
  });
  expect(isApplied(settings, fix)).toBe(true);
});
