import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { flowFormat } from "./flow-format.ts";

test("file outputs that an earlier version imported go on writing as Kettle does", () => {
  const steps = [
    { name: "a", type: "text-file-output", settings: { append: true, splitRows: 5 } },
    { name: "b", type: "text-file-output", settings: { guardFormulas: true } },
    { name: "c", type: "excel-output", settings: { template: "t.xls" } },
    { name: "d", type: "xml-output", settings: { splitRows: 5 } },
  ];
  const native = { ...emptyFlow("transformation", "a"), steps };
  expect(flowFormat.upgrade(native, 1, "a")).toEqual(native);
  expect(flowFormat.upgrade({ ...native, imported: {} }, 1, "a").steps.map(({ settings }) => settings)).toEqual([
    { append: true, splitRows: 5, guardFormulas: false, appendBy: "position", oldParts: "keep" },
    { guardFormulas: true },
    { template: "t.xls", appendBy: "position", microseconds: "drop" },
    { splitRows: 5, oldParts: "keep" },
  ]);
});
