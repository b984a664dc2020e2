// Each step's first example again, on data at the edge of what people have.
import { describe, expect, test } from "vitest";
import { MAIN } from "../../../shared/flow.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { renameInExpression } from "../../compute/expression/references.ts";
import { renameInScripts } from "../../compute/script/references.ts";
import { exampleSteps, expectNoCrash, runExample } from "../../testing/examples.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";

const ODD = ` "a' \`b\` [c] <i>&amp;\\ ?%$&;--\nd`;
const MEMO = `${"Memo ☃ a@b".repeat(10_000)} <b>"a", b\n`.repeat(10);
const WIDE = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`more ${index}`, "integer"]));

/** These take every field as a column or a parameter, which their examples have no room for. The databases' tests have them. */
const TAKE_ALL_FIELDS = [
  "database-join",
  "insert-update",
  "synchronize-table",
  "table-input",
  "table-output",
  "update",
];

/** These name fields in SQL or as columns, and have tests of their own for odd names. */
const NAME_COLUMNS = ["sql", "insert-update", "synchronize-table", "update"];

/** Their rows have only the fields that their settings name. */
const GIVE_OWN_FIELDS = ["describe-fields", "group-by", "inject-metadata", "pivot", "select-fields", "sql"];

/** A row that only a side input had has no values of the main one. */
const isOfSideInput = (type, row) =>
  (type === "compare" && row.includes("deleted")) || (type === "join" && row[0] === null);

const LOADS = [
  ["a million characters", { memo: "text" }, MEMO],
  ["2,000 more fields", WIDE, 7],
];

const withInput = (change) => (built) => ({ ...built, feeds: { ...built.feeds, [MAIN]: change(built.feeds[MAIN]) } });

const withFields = (more, value) =>
  withInput(({ fields, rows }) => ({
    fields: { ...fields, ...more },
    rows: rows.map((row) => [...row, ...Object.keys(more).map(() => value)]),
  }));

const withMemoInEveryText = withInput(({ fields, rows }) => ({
  fields,
  rows: [rows[0].map((value, at) => (Object.values(fields)[at] === "text" ? MEMO : value))],
}));

/** Renames the fields of every input, wherever a setting picks or calculates with one. */
const withOddNames =
  (definition) =>
  ({ flow, feeds }) => {
    const names = [...new Set(Object.values(feeds).flatMap(({ fields }) => Object.keys(fields)))];
    const whole = (text, from, to) => (text === from ? to : text);
    const expression = (text, from, to) => renameInExpression(text, (name) => (name === from ? to : undefined));
    const script = (text, from, to) => renameInScripts([text], new Map([[from, to]]))[0];
    const renamers = { expression, script, field: whole, "new-field": whole };
    const step = flow.steps.at(-1);
    const settings = mapSettings(describeSettings(definition.settings), step.settings, (value, { control }) =>
      typeof value === "string" && renamers[control]
        ? names.reduce((text, name) => renamers[control](text, name, name + ODD), value)
        : value,
    );
    const renamed = ({ fields, rows }) => ({
      rows,
      fields: Object.fromEntries(Object.entries(fields).map(([name, type]) => [name + ODD, type])),
    });
    return {
      flow: { ...flow, steps: flow.steps.with(-1, { ...step, settings }) },
      feeds: Object.fromEntries(Object.entries(feeds).map(([name, table]) => [name, renamed(table)])),
    };
  };

const cases = exampleSteps.flatMap(({ type, definition }) => {
  const example = definition.examples.find(({ server, input }) => !server && input?.rows.length);
  return example ? [{ type, definition, example }] : [];
});

describe.each(cases)("$type", ({ type, definition, example }) => {
  test.for(TAKE_ALL_FIELDS.includes(type) ? [] : LOADS)("carries %s", async ([, fields, value]) => {
    const result = await runExample(type, example, { change: withFields(fields, value), memory: 1 });
    const rows = result.rows("Step");
    expect(result.error).toBeUndefined();
    if (type === "excel-output" && value === MEMO)
      return expect(result.rejected("Step")[0]).toContain("32,767 characters");
    expect(rows).toHaveLength(example.output.rows.length);
    const names = result.fields("Step").map(({ name }) => name);
    const places = Object.keys(fields).map((name) => names.indexOf(name));
    if (GIVE_OWN_FIELDS.includes(type)) return expect(names).toEqual(Object.keys(example.output.fields));
    // Comparing booleans keeps a million characters out of a failure's message.
    const carried = rows.map((row) => places.every((at) => row[at] === value));
    expect(carried).toEqual(rows.map((row) => !isOfSideInput(type, row)));
  });

  test("works on a million characters, or says why not", async () => {
    const result = await runExample(type, example, { change: withMemoInEveryText });
    expect((result.error?.message ?? result.rejected("Step").join()).length).toBeLessThan(2000);
    expectNoCrash(result);
  });

  if (NAME_COLUMNS.includes(type)) return;
  test("takes quotes, markup and line breaks in field names", async () => {
    const result = await runExample(type, example, { change: withOddNames(definition) });
    expect(result.error).toBeUndefined();
    const rows = JSON.stringify(result.rows("Step")).replaceAll(JSON.stringify(ODD).slice(1, -1), "");
    expect(JSON.parse(rows)).toEqual(example.output.rows);
  });
});
