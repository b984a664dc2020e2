import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatFlow, parseFlow } from "../storage/repositories/flow-file.ts";
import { scratch } from "../testing/scratch.ts";
import { runJob } from "../index.ts";

const files = (name, other) => ({
  "samovar.yaml": `samovar: 1
connections: { ${name}: { type: sqlite, file: db.sqlite } }
environments: { ${name}: { ${other}: far } }
environment: ${name}
`,
  "in.csv": `${name},${other}\na,1\nb,2\na,3\n`,
  "a.transform.yaml": `samovar: 1
parameters: { ${name}: { default: unset } }
steps:
  - { name: ${name}, type: text-file-input, file: in.csv }
  - name: Split
    type: switch
    value: ${name}
    cases: [{ value: a, output: ${name} }, { value: b, output: ${other} }]
  - { name: ${other}, type: group-by, by: [${name}], aggregates: [{ name: ${other}, function: sum, field: ${other} }] }
  - { name: Load, type: table-output, connection: ${name}, table: ${name}, createTable: true }
  - { name: Write, type: json-output, file: "\${${name}}-\${${other}}.json" }
hops:
  - { from: ${name}, to: Split }
  - { from: Split, output: ${name}, to: ${other} }
  - { from: ${other}, to: Load }
  - { from: Load, to: Write }
layout: { ${name}: [1, 2] }
`,
  "a.job.yaml": `samovar: 1
entries:
  - { name: ${other}, type: start }
  - { name: ${name}, type: transformation, checkpoint: true, file: a.transform.yaml, parameters: [{ name: ${name}, value: given }] }
hops: [{ from: ${other}, to: ${name} }]
`,
});

test.each([
  ["__proto__", "constructor"],
  ["toString", "__proto__"],
])("%s and %s are names like any other", async (name, other) => {
  const given = files(name, other);
  const { flow } = parseFlow(
    formatFlow(parseFlow(given["a.transform.yaml"], "a.transform.yaml").flow),
    "a.transform.yaml",
  );
  expect([Object.keys(flow.parameters), Object.entries(flow.layout)]).toEqual([[name], [[name, [1, 2]]]]);

  const folder = scratch(given);
  const result = await runJob(`${folder}/a.job.yaml`);
  expect(result.error).toBeUndefined();
  const rows = JSON.parse(readFileSync(`${folder}/given-far.json`, "utf8"));
  expect(rows.map(Object.entries)).toEqual([
    [
      [name, "a"],
      [other, 4],
    ],
  ]);
});
