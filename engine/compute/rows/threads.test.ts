import fc from "fast-check";
import { expect, test } from "vitest";
import { runTestFlow } from "../../testing/run.ts";
import { awkwardTables } from "../../testing/tables.ts";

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

const kinds = ["inner", "left", "right", "full"];
const joins = `
samovar: 1
name: test
steps:
  - { name: Left, type: text-file-input, file: left.csv, fields: &fields [{ name: id, type: integer }, { name: word }, { name: exact, type: decimal }] }
  - { name: Right, type: text-file-input, file: right.csv, fields: *fields }
${kinds.map((kind) => `  - { name: ${kind}, type: join, kind: ${kind}, keys: [{ field: word, right: word }], condition: 10 / (id_1 - 3) < id, onError: set-aside }`).join("\n")}
  - { name: cross, type: join, kind: cross, condition: id = id_1 }
${[...kinds, "cross"].map((kind) => `  - { name: after ${kind}, type: formula, formulas: [{ field: twice, expression: id * 2 }] }\n  - { name: sorted ${kind}, type: sort, by: [{ field: id_1 }] }`).join("\n")}
hops:
${[...kinds, "cross"].map((kind) => `  - { from: Left, to: ${kind} }\n  - { from: Right, to: ${kind}, input: right }\n  - { from: ${kind}, to: after ${kind} }\n  - { from: after ${kind}, to: sorted ${kind} }`).join("\n")}
`;

test("threads join against one shared table, unless a row may be multiplied too often", async () => {
  const [left, right] = fc
    .sample(
      awkwardTables(150).filter(({ rows }) => rows.length > 100),
      2,
    )
    .map(({ rows }, side) => {
      const lines = rows.map(
        ([id, word, , exact]) => `${id},${word ? `${word}${Number(id) % (7 + side)}` : ""},${exact ?? ""}`,
      );
      return `id,word,exact\n${lines.join("\n")}\n`;
    });
  const given = { files: { "left.csv": left, "right.csv": right }, batchRows: 4, memory: 2_000_000 };
  const [serial, threaded] = [
    await runTestFlow(joins, { ...given, threads: 1 }),
    await runTestFlow(joins, { ...given, alwaysThreaded: true }),
  ];
  expect(threaded.problems).toEqual([]);
  expect(threaded.log).toContain(
    `"Left", ${kinds.map((kind) => `"${kind}", "after ${kind}", "sorted ${kind}"`).join(", ")}, "cross"`,
  );
  expect(threaded.log).not.toContain('"cross", "after cross"');
  expect(serial.rows("after inner").length).toBeGreaterThan(20);
  for (const step of [...kinds, "cross"].flatMap((kind) => [kind, `sorted ${kind}`]))
    expect(threaded.rows(step)).toEqual(serial.rows(step));
});
