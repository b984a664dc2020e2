import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { formatFlow, parseFlow } from "./flow-file.ts";

const text = `samovar: 1
name: load-orders
parameters:
  DATA: { default: data }
steps:
  - name: Read orders
    type: text-file-input
    file: \${DATA}/orders.csv
    fields:
      - { name: id, type: integer }
    onError: set-aside
  - name: From a plugin
    type: not-installed
    script: |-
      one
      two
hops:
  - { from: Read orders, to: From a plugin }
layout:
  Read orders: [40, 120]
  From a plugin: [280, 120]
`;

const parse = (yaml) => parseFlow(yaml, "load.transform.yaml");

test("a file that is opened and saved is unchanged, unknown steps included", () => {
  expect(formatFlow(parse(text).flow)).toBe(text);
});

test("a step's settings can be found by line", () => {
  expect(parse(text).lineOf("Read orders", ["fields", 0, "mask"])).toBe(10);
});

test("numbers keep their spelling where text is meant", () => {
  const { flow } = parse("samovar: 1\nparameters: { A: { default: 007 }, B: { default: 1.50 }, C: { default: 5 } }");
  expect(Object.values(flow.parameters).map((parameter) => parameter.default)).toEqual(["007", "1.50", "5"]);
});

test.for([
  ["name: x", 'line 1: This is not a Samovar file: it does not start with "samovar: 1"'],
  [
    `a0: &a0 [x]\n${[1, 2, 3, 4, 5, 6].map((n) => `a${n}: &a${n} [${`*a${n - 1},`.repeat(9)}]`).join("\n")}`,
    "line 1: Its aliases stand for too many",
  ],
  ["samovar: 99", "line 1: This file has format 99, from a newer Samovar"],
  ["samovar: 1\nsteps:\n  - name: A\n   type: b", "line 4: "],
  ["samovar: 1\nstep: []", 'line 2: There is no setting "step"'],
  ["samovar: 1\nsteps:\n  - name: A", "line 3: steps, row 1, type needs a value"],
  ["samovar: 1\nsteps:\n  - { name: A, type: b }\n  - { name: A, type: b }", 'line 4: Two steps are called "A"'],
  ["samovar: 1\nsteps: [{ name: A, type: b }]\nhops:\n  - { from: A, to: B }", 'line 4: The hop goes to "B"'],
  [
    "samovar: 1\nsteps:\n  - name: A\n    type: b\n    onError: skip",
    'line 5: steps, row 1, onError must be one of stop, set-aside, not "skip"',
  ],
  [
    "samovar: 1\nconnections:\n  db:\n    type: mysql\n    password: hunter2",
    "line 5: A password is never kept in a file",
  ],
])("a malformed file is refused with its line and cause: %j", ([yaml, message]) => {
  expect(() => parse(yaml)).toThrow(`load.transform.yaml ${message}`);
});

test("any names and text survive saving", () => {
  const odd = fc.oneof(
    fc.string({ unit: "grapheme", minLength: 1 }),
    fc.constantFrom("007", "1e3", "true", "null", "a\nb\n", " a: [b] #", "\t", "\r\n", "toString", " \n", "a\uffff"),
    fc
      .array(fc.constantFrom(" ", "\n", "\t", "\r", "a", "#", ":", "-", "\u0085", "\u2028", "\u00a0", "\\", "'", "?"), {
        minLength: 1,
      })
      .map((parts) => parts.join("")),
  );
  fc.assert(
    fc.property(odd, odd, (name, value) => {
      const steps = [{ name, type: "dummy", settings: { value, list: [{ value }] } }];
      const flow = {
        ...emptyFlow("transformation", name),
        steps,
        layout: { [name]: [1, 2] },
        hops: [{ from: name, to: name }],
      };
      expect(parse(formatFlow(flow)).flow).toEqual(flow);
    }),
    { numRuns: 300 },
  );
});

test("a quoted text or a list may go on at the indentation of its key", () => {
  const text = `samovar: 1
steps:
  - name: Read
    type: table-input
    sql: "SELECT id
    FROM orders"
    waitFor: [
    Read
    ]`;
  expect(parseFlow(text, "a.transform.yaml").flow.steps).toMatchObject([
    { settings: { sql: "SELECT id FROM orders" }, waitFor: ["Read"] },
  ]);
});
