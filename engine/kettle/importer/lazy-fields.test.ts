import { expect, test } from "vitest";
import { ktr, readCsv, writeText } from "../../testing/kettle.ts";
import { importFlow } from "./import-flow.ts";

// Kettle 9.4 writes the Boolean `true` as it was read, and not as `Y`, after a Java class that leaves it alone.
test.for([
  ['get(Fields.In, "guest").getString(r);', true],
  ['get(Fields.In, "paid").getBoolean(r);', false],
  ["Object first = r[0];", false],
  ['get(Fields.In, "pa" + "id").getBoolean(r);', false],
  ["getInputRowMeta().getString(r);", false],
])("a lazy field passes a Java class as text, or else is reported: %s", async ([code, staysText]) => {
  const read = { ...readCsv("in.csv"), lazy_conversion: "Y", fields: { field: { name: "paid", type: "Boolean" } } };
  const class_source = `Object[] r = createOutputRow(getRow(), data.outputRowMeta.size()); ${code} putRow(data.outputRowMeta, r);`;
  const java = { name: "Java", type: "UserDefinedJavaClass", definitions: { definition: { class_source } } };
  const { flow, report } = await importFlow(Buffer.from(ktr([read, java, writeText("out")])), "/etl/test.ktr");
  expect(flow.steps[0].settings.fields[0].type ?? "text").toBe(staysText ? "text" : "boolean");
  expect(report.differences.some(({ reason }) => reason.includes("gets paid by the mask"))).toBe(!staysText);
});

const lookup = { key: { name: "word", field: "word" } };
const keys = { keys_1: { key: "word" }, keys_2: { key: "word" } };
const group = { field: { name: "word" } };

test.for<[{ type: string; [tag: string]: unknown }, boolean, boolean?]>([
  [{ type: "StreamLookup", lookup, from: "Other" }, true],
  [{ type: "StreamLookup", lookup, from: "Read" }, false],
  [{ type: "StreamLookup", lookup: { ...lookup, value: { name: "paid" } }, from: "Read" }, false, true],
  [{ type: "MergeJoin", ...keys, join_type: "INNER", step1: "Other", step2: "Read" }, true],
  [{ type: "GroupBy", group, all_rows: "Y" }, true],
  [{ type: "GroupBy", group, all_rows: "N" }, false],
])(
  "a lazy field reaches a file as it was read, or is reported, through %j",
  async ([tags, staysText, isReported = false]) => {
    const field = [
      { name: "word", type: "String" },
      { name: "paid", type: "Boolean" },
    ];
    const read = { ...readCsv("in.csv"), lazy_conversion: "Y", fields: { field } };
    const others = tags.type === "GroupBy" ? [] : [{ ...readCsv("other.csv"), name: "Other" }];
    const hop = [...[read, ...others].map(({ name }) => ({ from: name, to: "Meet" })), { from: "Meet", to: "Write" }];
    const file = ktr([read, ...others, { name: "Meet", ...tags }, writeText("out")], { order: { hop } });
    const { flow, report } = await importFlow(Buffer.from(file), "/etl/test.ktr");
    expect(flow.steps[0].settings.fields[1].type ?? "text").toBe(staysText ? "text" : "boolean");
    expect(report.unsupported).toEqual([]);
    expect(report.differences.some(({ reason }) => reason.includes("gets paid by the mask"))).toBe(isReported);
  },
);
