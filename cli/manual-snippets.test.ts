// The YAML in the manual that is only a part of a file: a step, some steps, or a few keys. Each is put into a whole file
// and checked against the settings that exist. The parts of transformations are run here too.
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { connectionTypes } from "../engine/connectors/connections/connection-types.ts";
import { registries } from "../engine/sdk/catalog.ts";
import { parseSettings } from "../engine/sdk/parse-settings.ts";
import { loggingSettings } from "../engine/sdk/logging-settings.ts";
import { parseFlow } from "../engine/storage/repositories/flow-file.ts";
import { parseProject, projectFileSchema } from "../engine/storage/repositories/project-format.ts";
import { exampleIn, fencesOf, writtenPages } from "../engine/testing/manual.ts";
import { startHttp } from "../engine/testing/network-servers.mjs";
import { runTestFlow } from "../engine/testing/run.ts";
import { scratch, writeFiles } from "../engine/testing/scratch.ts";

const snippets = writtenPages
  .flatMap(({ name, text }) => fencesOf(text).map((fence) => ({ ...fence, name })))
  .filter(({ language, mark }) => language === "yaml" && !mark.endsWith(".test.yaml"))
  .map(({ name, body }) => ({ name, body, start: body.split("\n")[0] }));

function wholeFile(body: string) {
  const value = parse(body);
  if (value.errorFields) return { samovar: 1, steps: [{ name: "Step", type: "dummy", ...value }] };
  if (value.type) return { samovar: 1, steps: [{ name: "Step", ...value }] };
  if (!Array.isArray(value)) return { samovar: 1, ...value };
  return { samovar: 1, [registries.transformation.has(value[0].type) ? "steps" : "entries"]: value };
}

/** Steps that only a hop names are added, for rows to stand in for. */
function flowOf(file) {
  if (file.entries) return parseFlow(stringify(file), "a.job.yaml").flow;
  const { steps = [], hops = [] } = file;
  const unlisted = hops.filter(({ from }) => !steps.some(({ name }) => name === from));
  const all = [...unlisted.map(({ from }) => ({ name: from, type: "dummy" })), ...steps];
  return parseFlow(stringify({ ...file, steps: all }), "a.transform.yaml").flow;
}

const faultsOf = (schema, settings) => (parseSettings(schema, settings).errors ?? []).map(({ message }) => message);

test.each(snippets)("the YAML in $name that starts $start has only valid settings", async ({ body }) => {
  const file = wholeFile(body);
  for (const connection of Object.values<{ type: string }>(file.connections ?? {})) {
    const { schema } = connectionTypes().find(({ type }) => type === connection.type);
    expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(Object.keys(connection)));
  }
  if (Object.keys(file).every((key) => key in projectFileSchema.shape)) {
    parseProject(stringify(file));
    return;
  }
  const flow = flowOf(file);
  expect(faultsOf(loggingSettings, flow.logging ?? {})).toEqual([]);
  for (const { type, settings } of flow.steps)
    expect(faultsOf((await registries[flow.kind].get(type).load()).settings, settings)).toEqual([]);
});

const orders = JSON.stringify([{ id: 7, lines: [{ tea: "Assam", tax_lines: [{ rate: 20 }] }] }]);
const flowFile = (steps) =>
  stringify({ samovar: 1, steps, hops: steps.slice(1).map(({ name }, at) => ({ from: steps[at].name, to: name })) });
const table = (fields, ...rows) => ({ fields, rows });

/** Each says what rows a `step`, by default the last, `gives`. */
const cases = [
  {
    yaml: exampleIn("files.md", "data/orders-*.csv"),
    files: { "data/orders-1.csv": "id\n1\n", "data/orders-2.csv": "id\n2\n" },
    gives: [[1], [2]],
  },
  {
    yaml: exampleIn("files.md", "Gesamtbetrag"),
    files: { "orders.csv": "order_id;Gesamtbetrag;shipped\n1;1.204,50;31/01/2024\n2;3,00;n/a\n" },
    gives: [
      [1, "1204.5", "2024-01-31"],
      [2, "3", null],
    ],
  },
  {
    yaml: exampleIn("formats.md", "rows: $.orders[*]"),
    files: { "orders.json": '{"page":"a","orders":[{"id":1,"address":{"city":"Porto"}}]}' },
    gives: [[1, "Porto", "a"]],
  },
  {
    yaml: exampleIn("formats.md", "path: tax_lines"),
    files: { "orders.json": orders },
    output: "taxes",
    gives: [[7, 1, 1, 20]],
  },
  {
    yaml: exampleIn("formats.md", "name: Old lines"),
    files: { "orders.json": '[{"id":7,"lines":[{"tea":"Assam"}]}]' },
    gives: [[7, 1, "Assam"]],
  },
  {
    yaml: exampleIn("formats.md", "JOIN shops USING"),
    feeds: {
      Sales: table({ shop: "integer", amount: "integer" }, [1, 2], [1, 3]),
      Shops: table({ shop: "integer", name: "text" }, [1, "North"]),
    },
    gives: [["North", 5]],
  },
  {
    yaml: exampleIn("rows.md", "function: count-distinct"),
    input: table({ country: "text", amount: "integer", customer_id: "integer" }, ["PT", 2, 1], ["PT", 3, 1]),
    gives: [["PT", 5, 1]],
  },
  {
    yaml: exampleIn("types.md", "name: Type the columns"),
    input: table({ price: "text", day: "text" }, ["1.204,50", "31.01.2024"], ["2", "2024-02-01"]),
    gives: [
      ["1204.5", "2024-01-31"],
      ["2", "2024-02-01"],
    ],
  },
  {
    yaml: exampleIn("javascript.md", "name: Enrich"),
    input: table({ email: "text", quantity: "integer", "unit price": "decimal" }, ["a@Example.org", 3, "0.1"]),
    gives: [["a@Example.org", 3, "0.1", "example.org", "0.3"]],
  },
  {
    yaml: exampleIn("databases.md", "keys: ${KEYS}"),
    variables: { TABLE: "lines", KEYS: "order_id, line" },
    tables: "CREATE TABLE lines (order_id INTEGER, line INTEGER)",
    input: table({ order_id: "integer", line: "integer" }, [1, 2]),
    gives: [[1, 2]],
  },
  {
    yaml: exampleIn("incremental.md", "resumable: true"),
    files: { "in/a.csv": "id\n1\n" },
    tables: "CREATE TABLE orders (id INTEGER)",
    gives: [[1]],
  },
  {
    yaml: exampleIn("drop-folder.md", "type: drop-folder"),
    files: { "inbox/a.csv": "Artikel;Preis\nA1;2,50\nB2;0\n" },
    age: 60,
    step: "Load",
    gives: [["A1", "2.5", null]],
  },
  {
    yaml: exampleIn("flows.md", "name: Add tax"),
    files: {
      "add-tax.transform.yaml": flowFile([
        { name: "In", type: "rows-from-parent" },
        { name: "Tax", type: "formula", formulas: [{ field: "result", expression: "net + net * ${RATE}" }] },
        { name: "Out", type: "rows-to-parent" },
      ]),
    },
    input: table({ price: "decimal" }, ["10"]),
    gives: [["10", "12"]],
  },
  {
    yaml: exampleIn("related-records.md", "type: load-related-records"),
    tables: `CREATE TABLE town (id INTEGER PRIMARY KEY, name TEXT);
      CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, town_id INTEGER REFERENCES town, referrer_id INTEGER REFERENCES customer);
      CREATE TABLE contacts (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, kind TEXT, phone TEXT)`,
    input: table({ number: "text", name: "text", town: "text", referred_by: "text", phone: "text", mobile: "text" }, [
      "C1",
      "Corner Café",
      "Porto",
      null,
      "1",
      "2",
    ]),
    gives: [["C1", "Corner Café", "Porto", null, "1", "2"]],
  },
  {
    yaml: `steps:
  - { name: Read, type: text-file-input, file: a.csv, fields: [{ name: n, type: integer }],
      ${exampleIn("drop-folder.md", "errorFields").trim()} }
  - { name: Bad, type: dummy }
hops: [{ from: Read, output: rejected, to: Bad }]`,
    files: { "a.csv": "n\n1\nx\n" },
    gives: [expect.arrayContaining(["x", expect.stringMatching(/a\.csv$/), 3])],
  },
  {
    yaml: `${exampleIn("injection.md", "inject-metadata")}  outputStep: Read\n  fields: [{ name: id, type: integer }]`,
    files: { "a.csv": "id\n007\n", "load.transform.yaml": flowFile([{ name: "Read", type: "text-file-input" }]) },
    variables: { FILE: "a.csv" },
    input: table({ column: "text", type: "text" }, ["id", "integer"]),
    gives: [[7]],
  },
];

async function runSnippet({ yaml, files = {}, input, tables, age = 0, step, output, ...more }) {
  const folder = scratch();
  writeFiles(folder, files);
  const written = new Date(Date.now() - age * 1000);
  for (const name of Object.keys(files)) utimesSync(join(folder, name), written, written);
  if (tables) new (loadSqlite())(join(folder, "db.sqlite")).exec(tables).close();

  const file = wholeFile(yaml);
  const database = { type: "sqlite", file: "db.sqlite" };
  const flow = flowOf({
    connections: { warehouse: database, mart: database, app: database },
    hops: input ? [{ from: "Input", to: file.steps[0].name }] : [],
    ...file,
  });
  const run = await runTestFlow(flow, { folder, feeds: input && { Input: input }, ...more });
  expect(run.status, run.log).toBe("success");
  return run.rows(step ?? flow.steps.at(-1).name, output);
}

test.each(cases)("the example $yaml runs", async ({ gives, ...given }) => {
  expect(await runSnippet(given)).toEqual(gives);
});

test("the REST example follows each shop's pages", async () => {
  const pages = { "": '{"meta":{"next_cursor":"b"}}', b: '{"meta":{"next_cursor":null}}' };
  const api = await startHttp(({ url }, response) => response.end(pages[/cursor=(.*)/.exec(url)?.[1] ?? ""]));
  const rows = await runSnippet({
    yaml: exampleIn("flows.md", "Orders of each shop", { "https://api.example.com": api.url }),
    variables: { SINCE: "2025-01-01", API_TOKEN: "a-test-token" },
    input: table({ shop_id: "integer" }, [7]),
  });
  expect(rows.map((row) => row.slice(0, 2))).toEqual(Object.values(pages).map((page) => [7, page]));
  expect(api.requests[0]).toMatchObject({
    url: "/shops/7/orders?since=2025-01-01",
    headers: { authorization: "Bearer a-test-token" },
  });
});
