import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatFlow, parseFlow } from "../flow-file.ts";
import { patched } from "./patch.ts";

const read = (text) => structuredClone(JSON.parse(JSON.stringify(parseFlow(text, "a.transform.yaml").flow)));
const normalise = (text) => formatFlow(read(text));

async function saved(text, edit) {
  const flow = read(text);
  edit(flow);
  return patched(text, formatFlow(flow), normalise);
}

const byHand = `\ufeff# Loads the orders
samovar: 2

steps:
-   type: reader      # the nightly export
    name: 'Read'
    copies: 1
    fields: &fields
       - {name: id,type: integer}
       - name: note
    sql: >
        SELECT id, note
        FROM orders WHERE paid

# Only the paid ones
-   {name: Keep, type: keeper, fields: *fields, note: "two
lines", list: [a,   # first
b]}
hops: [ {from: Read, to: Keep} ]`.replaceAll("\n", "\r\n");

test.each([
  ["a value beside a comment", ({ steps }) => (steps[0].type = "other"), "reader ", "other "],
  ["a default that was spelled out", ({ steps }) => (steps[0].copies = 4), "copies: 1", "copies: 4"],
  [
    "a word of wrapped text",
    ({ steps }) => (steps[0].settings.sql = "SELECT id, note FROM sales WHERE paid\n"),
    "FROM orders",
    "FROM sales",
  ],
  ["an item in brackets", ({ steps }) => steps[1].settings.list.push("c, d"), "b]", 'b,\r\n"c, d"]'],
  ["a new key", (flow) => (flow.layout.Keep = [1, 2]), "Keep} ]", "Keep} ]\r\nlayout:\r\n  Keep: [1, 2]"],
  [
    "an anchor with its alias",
    ({ steps }) => steps.forEach(({ settings }) => (settings.fields[1].name = "n")),
    "name: note",
    "name: n",
  ],
  ["an alias alone", ({ steps }) => steps[1].settings.fields.shift(), "*fields", "[{ name: note }]"],
])("a save changes only %s", async (_, edit, was, is) => {
  expect(await saved(byHand, edit)).toBe(byHand.replace(was, is));
});

test("an alias keeps its value when its anchor changes, goes or moves below it", async () => {
  const gone = (flow) => Object.assign(flow, { steps: flow.steps.slice(1), hops: [] });
  for (const edit of [({ steps }) => steps[0].settings.fields.pop(), gone, ({ steps }) => steps.reverse()]) {
    const text = await saved(byHand, edit);
    expect(text).toContain("fields: [{ name: id, type: integer }, { name: note }], note:");
    expect(text).toContain("# the nightly export");
  }
});

const words = [
  "a",
  "two words",
  "x: y",
  "# no",
  "it's",
  '"',
  "007",
  "true",
  "",
  " ",
  "é😀",
  "a,b",
  "[",
  "one\ntwo\n",
  " in\n\nset",
  "end\n\n",
  "*",
];
const scalars = fc.oneof(fc.constantFrom(...words), fc.integer({ min: 0, max: 9 }), fc.boolean());
const keys = fc.constantFrom("a", "b", "c d", "e:", "f");
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    scalars,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(keys, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

/** Writes a value as people do. `pick(n)` chooses one of n ways. */
function handWritten(file, pick) {
  const anchors = new Map();
  let comments = 0;
  const comment = () => (pick(4) === 0 ? `${" ".repeat(1 + pick(3))}# note ${comments++}.` : "");
  const scalar = (value) => {
    if (typeof value !== "string") return String(value);
    const ways = [JSON.stringify(value)];
    if (!value.includes("\n")) ways.push(`'${value.replaceAll("'", "''")}'`);
    if (/^[a-zS][a-z\d ]*$/.test(value) && value !== "true") ways.push(value, value);
    return ways[pick(ways.length)];
  };
  const entriesOf = (value) =>
    Array.isArray(value)
      ? value.map((item) => ["", item])
      : Object.entries(value).map(([key, item]) => [`${scalar(key)}: `, item]);
  const inBrackets = (value, indent) => {
    if (typeof value !== "object") return scalar(value);
    const wraps = pick(4) === 0;
    const space = " ".repeat(pick(2));
    const items = entriesOf(value).map(([key, item], at, all) => {
      const text = key + inBrackets(item, indent) + (at < all.length - 1 ? "," : "");
      return wraps ? `\n${indent}  ${text}${comment()}` : space + text;
    });
    const inner = items.join("") + (wraps ? `\n${indent} ` : space);
    return Array.isArray(value) ? `[${inner}]` : `{${inner}}`;
  };
  const inLines = (value, indent) =>
    entriesOf(value)
      .map(([key, item]) => {
        const above = ["", "", "", "\n", `${indent}# note ${comments++}.\n`][pick(5)];
        return above + indent + (key.trimEnd() || "-") + after(item, indent, key === "");
      })
      .join("");
  const after = (value, indent, isItem) => {
    const known = anchors.get(JSON.stringify(value));
    if (known && pick(2) === 0) return ` *${known}${comment()}\n`;
    const anchor = !known && pick(4) === 0 ? `n${comments++}` : "";
    const deeper = indent + " ".repeat(2 + pick(3));
    let text;
    if (value === "one\ntwo\n" && pick(3) > 0) text = ` |${comment()}\n${deeper}one\n${deeper}two\n`;
    else if (typeof value !== "object" || Object.keys(value).length === 0 || pick(4) === 0)
      text = ` ${inBrackets(value, indent)}${comment()}\n`;
    else if (isItem && !anchor && pick(4) > 0)
      text = deeper.slice(indent.length + 1) + inLines(value, deeper).trimStart();
    else text = `${comment()}\n${inLines(value, Array.isArray(value) && !isItem && pick(2) === 0 ? indent : deeper)}`;
    if (anchor) anchors.set(JSON.stringify(value), anchor);
    return (anchor && ` &${anchor}`) + text;
  };
  const text = inLines(file, "");
  return (pick(4) === 0 ? text.trimEnd() : text).replaceAll("\n", pick(2) === 0 ? "\r\n" : "\n");
}

const collectionsIn = (value) =>
  typeof value === "object" ? [value, ...Object.values(value).flatMap(collectionsIn)] : [];

const edits = {
  set(holder, key, value) {
    holder[key ?? (Array.isArray(holder) ? 0 : "g")] = value;
  },
  add: (holder, key, value) => (Array.isArray(holder) ? holder.splice(key ?? 0, 0, value) : (holder.g = value)),
  remove: (holder, key) => (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key]),
  reverse: (holder) => Array.isArray(holder) && holder.reverse(),
};

test("in any hand-written file, an edit of one step keeps every comment, and every byte outside that step", async () => {
  const settings = fc.dictionary(keys, values, { minKeys: 1, maxKeys: 4, noNullPrototype: true });
  const choices = fc.infiniteStream(fc.noBias(fc.nat(59)));
  const edit = fc.constantFrom(...Object.keys(edits));
  await fc.assert(
    fc.asyncProperty(
      fc.array(settings, { minLength: 3, maxLength: 3 }),
      choices,
      edit,
      values,
      async (all, stream, kind, value) => {
        const pick = (ways) => stream.next().value % ways;
        const steps = all.map((own, at) => ({ name: `S${at}`, type: "any", ...own }));
        const earlier = handWritten({ samovar: 2, steps, hops: [{ from: "S0", to: "S1" }] }, pick);
        const flow = read(earlier);
        const holders = collectionsIn(flow.steps[1].settings);
        const holder = holders[pick(holders.length)];
        const key = Object.keys(holder)[pick(Object.keys(holder).length)];
        const old = holder[key];
        edits[kind](holder, key, value);

        const text = await patched(earlier, formatFlow(flow), normalise);
        expect(text, earlier).toBeDefined();
        expect(read(text)).toEqual(flow);
        expect(text.match(/# note \d+\./g)?.sort()).toEqual(earlier.match(/# note \d+\./g)?.sort());
        if (earlier.includes("\r\n")) expect(text).not.toMatch(/[^\r]\n/);
        const head = earlier.slice(0, earlier.indexOf("S1"));
        expect(text.slice(0, head.length)).toBe(head);
        // An alias of what was edited must be spelled out.
        const tail = earlier.slice(earlier.indexOf("S2"));
        const own = earlier.slice(head.length, -tail.length);
        if ([...own.matchAll(/&(n\d+)/g)].some(([, name]) => earlier.includes(`*${name}`))) return;
        expect(text.slice(-tail.length)).toBe(tail);
        const isSimple = (each) => each !== undefined && typeof each !== "object" && !String(each).includes("\n");
        if (kind !== "set" || !isSimple(old) || !isSimple(value) || own.includes("*n") || Array.isArray(holder)) return;
        const lines = earlier.split("\n");
        expect(text.split("\n").filter((line, at) => line !== lines[at]).length).toBe(old === value ? 0 : 1);
      },
    ),
    { numRuns: 150 },
  );
});

test("a file of an older version is not upgraded by an edit that does not need it", async () => {
  const released = readFileSync(
    new URL("../../../testing/fixtures/0.1.0/imported/optional-file.job.yaml", import.meta.url),
    "utf8",
  );
  const text = await saved(released, ({ layout }) => (layout.Start = [8, 0]));
  expect(text).toBe(released.replace("Start: [0, 0]", "Start: [8, 0]"));
});
