import { expect, test } from "vitest";
import { runTestFlow } from "../../testing/run.ts";

const lines = Array.from(
  { length: 600 },
  (_, row) => `${(row * 37) % 91},${row % 3 === 0 ? 1e16 : 0.1 * row},${row}.${"7".repeat(20)}`,
);
const files = { "rows.csv": `key,rough,exact\n${lines.join("\n")}\n`, "names.csv": "key,name\n1,one\n37,many\n" };
const flow = `
samovar: 1
name: test
steps:
  - name: Rows
    type: text-file-input
    file: rows.csv
    fields: [{ name: key, type: integer }, { name: rough, type: float }, { name: exact, type: decimal }]
  - { name: Names, type: text-file-input, file: names.csv, fields: [{ name: key, type: integer }, { name: name }] }
  - { name: Lookup, type: lookup, keys: [{ field: key, lookup: key }], values: [{ field: name }] }
  - { name: Sort, type: sort, by: [{ field: name }, { field: key, descending: true }] }
  - { name: Join, type: join, kind: full, keys: [{ field: key, right: key }] }
  - { name: Unique, type: unique, by: [{ field: key }] }
  - name: Group
    type: group-by
    by: [key]
    aggregates: [{ name: rough, function: sum, field: rough }, { name: exact, function: sum, field: exact }]
hops:
  - { from: Rows, to: Lookup }
  - { from: Names, to: Lookup, input: lookup }
  - { from: Names, to: Join, input: right }
  - { from: Lookup, to: Sort }
  - { from: Lookup, to: Join }
  - { from: Lookup, to: Unique }
  - { from: Lookup, to: Group }
`;

test("threads take on the lookup and the keys, and change no result", async () => {
  const [serial, threaded] = [
    await runTestFlow(flow, { files, threads: 1 }),
    await runTestFlow(flow, { files, threads: 2, batchRows: 8, memory: 40_000 }),
  ];
  expect(threaded.log).toContain('threads share the work of "Rows", "Lookup", "Sort", "Join", "Unique", "Group"');
  expect(serial.rows("Group")).toHaveLength(91);
  for (const step of ["Sort", "Join", "Unique", "Group"]) expect(threaded.rows(step)).toEqual(serial.rows(step));
});
