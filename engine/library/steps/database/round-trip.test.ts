import Big from "big.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { columnTypes, literalOf, spellingOf } from "../../../testing/column-types.ts";
import { testDatabase } from "../../../testing/databases.ts";
import { runTestFlow } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";
import { canStart } from "../../../testing/servers.mjs";

// Each row of a source has one value, so a row that fails takes no other value with it.

const databases = Object.keys(columnTypes);
const formats = { csv: "text-file", json: "json", xml: "xml", xlsx: "excel", parquet: "parquet" };
const truth = { true: "1", t: "1", false: "0", f: "0" };

const canonical = {
  number: (text) => truth[text] ?? (/^-?\d/.test(text) ? new Big(text).toFixed() : text),
  time: (text) =>
    text
      .replace(/(?<=\d)T/, " ")
      .replace(/(Z|\+00)$/, "")
      .replace(/(\.\d*?)0*$/, "$1")
      .replace(/( 00:00:00)?\.?$/, ""),
  clock: (text) =>
    text
      .replace(/(\.\d*?)0*$/, "$1")
      .replace(/\.$/, "")
      .replace(/\+00$/, ""),
  json: (text) => text.replaceAll(" ", ""),
};

function isSame({ kind, value, shown }, text, declared = "") {
  if (text === null) return false;
  if (shown && isSame({ kind, value: shown }, text, declared)) return true;
  if (kind === "bits" && !declared.includes("bit") && text === String(BigInt(`0b${value}`))) return true;
  if (kind === "bits")
    return declared.startsWith("bit") ? BigInt(`0b${text}`) === BigInt(`0b${value}`) : text === value;
  if (/^(float|real)$/.test(declared) && Math.fround(value) === Number(text)) return true;
  if (declared.startsWith("char")) return text.trimEnd() === value;
  const spell = canonical[kind] ?? String;
  return spell(text) === spell(value);
}

async function openLab() {
  const folder = scratch();
  const lab = { folder, connections: {}, variables: {}, sql: {}, prefix: "", tables: {} };
  for (const type of databases) {
    const file = `${folder}/db.sqlite`;
    const { table, variables, connected } = await testDatabase(type, type === "sqlite" ? { file } : {});
    const { DB_HOST: host, DB_PORT: port, DB_NAME: database, DB_USER: user, DB_PASSWORD: password } = variables;
    lab.variables[`${type}_password`] = password ?? "";
    lab.connections[type] =
      type === "sqlite" ? { type, file } : { type, host, port, database, user, password: `\${${type}_password}` };
    lab.sql[type] = connected;
    lab.prefix = table;
    lab.tables[type] = [];
    if (type !== "sqlite")
      onTestFinished(() => connected((open) => open.execute(`DROP TABLE IF EXISTS ${lab.tables[type].join()}`)));
  }
  return lab;
}

function dropLater(lab, database, table) {
  lab.tables[database].push(table);
  return table;
}

const inTransaction = (lab, database, statements) =>
  lab.sql[database](async (open) => {
    await open.begin();
    await open.execute(statements);
    await open.commit();
  });

const run = (lab, source, writers) =>
  runTestFlow(
    {
      ...emptyFlow("transformation", "test"),
      connections: lab.connections,
      steps: [{ name: "Read", ...source }, ...writers].map((step) => ({ ...step, onError: "set-aside" })),
      hops: writers.map(({ name }) => ({ from: "Read", to: name })),
    },
    { folder: lab.folder, variables: lab.variables },
  );

/** A table with every column type of a database. */
async function tableSource(lab, database) {
  const table = dropLater(lab, database, `${lab.prefix}_source`);
  const types = columnTypes[database];
  const cells = types
    .flatMap(([kind, declared, ...values], at) =>
      values.map((value) => ({ kind, declared, value, column: `c${at}`, type: types[at] })),
    )
    .map((cell, id) => ({ ...cell, id }));
  await inTransaction(lab, database, [
    { text: `CREATE TABLE ${table} (id integer, ${types.map(([, declared], at) => `c${at} ${declared}`).join()})` },
    ...cells.map(({ id, column, type, value }) => ({
      text: `INSERT INTO ${table} (id, ${column}) VALUES (${id}, ${literalOf(database, type, value)})`,
    })),
  ]);
  return {
    cells,
    step: { type: "table-input", settings: { connection: database, sql: `SELECT * FROM ${table} ORDER BY id` } },
  };
}

/** A cell holds the whole float, but a field that is not listed as a float is given the 15 digits that Excel shows. */
const asExcelShows = (cell) => (cell.value === "0.30000000000000004" ? { ...cell, shown: "0.3" } : cell);

/** Only Parquet has a type for bytes. The others spell them, as their own tests check. */
const cellsFor = (format, cells) =>
  cells
    .filter(({ kind }) => kind !== "binary" || format === "parquet")
    .map((cell) => (format === "xlsx" ? asExcelShows(cell) : cell));
const columnsOf = (cells) => [...new Set(cells.map(({ column }) => column))];

function fileWriter(format, name, cells) {
  const fields = ["id", ...columnsOf(cells)].map((column) => ({ name: column }));
  return { name, type: `${formats[format]}-output`, settings: { file: `${name}.${format}`, fields } };
}

/** PostgreSQL's table as a file, which is read with nothing but its name set. */
async function fileSource(lab, format) {
  const table = await tableSource(lab, "postgres");
  // JSON input gives the members of a nested object fields of their own.
  const cells = cellsFor(format, table.cells).filter(({ kind }) => kind !== "json" || format !== "json");
  const written = await run(lab, table.step, [fileWriter(format, "source", cells)]);
  const kept = new Set(written.rows("source").map(([id]) => id));
  return {
    cells: cells.filter(({ id }) => kept.has(id)),
    step: { type: `${formats[format]}-input`, settings: { file: `source.${format}` } },
  };
}

/** Copies a source to a file of each format, a new table in each database, and an old table of each column type. */
async function copyEverywhere(lab, { cells, step }) {
  const tables = databases.flatMap((database) =>
    [undefined, ...columnTypes[database]].map((type, at) => ({
      name: `${database} ${type ? `${type[1]} ${at}` : "new"}`,
      database,
      type,
      table: dropLater(lab, database, `${lab.prefix}_${at}`),
      cells: cells.filter(({ kind }) => !type || kind === type[0] || (type[1] === "text" && kind !== "binary")),
    })),
  );
  for (const database of databases) {
    const creations = tables
      .filter((each) => each.database === database && each.type)
      .map(({ table, type, cells: own }) => ({
        text: `CREATE TABLE ${table} (${["id integer", ...columnsOf(own).map((column) => [column, type[1]].join(" "))].join()})`,
      }));
    await inTransaction(lab, database, creations);
  }
  const files = Object.keys(formats).map((format) => ({ name: format, cells: cellsFor(format, cells) }));
  const copied = await run(lab, step, [
    ...tables.map(({ name, database, table, type, cells: own }) => ({
      name,
      type: "table-output",
      settings: {
        connection: database,
        table,
        createTable: !type,
        columns: ["id", ...columnsOf(own)].map((field) => ({ field })),
      },
    })),
    ...files.map(({ name, cells: own }) => fileWriter(name, name, own)),
  ]);
  expect([copied.error?.message, copied.rejected("Read")]).toEqual([undefined, []]);

  const arrivals = [];
  const note = ({ name, type, cells: own }, rows) => {
    const columns = columnsOf(own);
    const passed = new Set(copied.rows(name).map(([id]) => Number(id)));
    const stored = new Map(rows.map(([id, ...texts]) => [Number(id), texts]));
    for (const cell of own) {
      const text = stored.get(cell.id)?.[columns.indexOf(cell.column)] ?? null;
      const failed = !passed.has(cell.id) && !stored.has(cell.id);
      arrivals.push({
        ...cell,
        target: name,
        into: type?.[1],
        failed,
        text,
        changed: !failed && !isSame(cell, text, type?.[1]),
      });
    }
  };
  for (const database of databases) {
    await lab.sql[database](async (open) => {
      for (const target of tables.filter((each) => each.database === database)) {
        const typeOf = (column) => target.type ?? [target.cells.find((cell) => cell.column === column).kind, ""];
        const list = ["id", ...columnsOf(target.cells).map((column) => spellingOf(database, typeOf(column), column))];
        const fields = list.map((name) => ({ name, type: "text" }));
        note(target, (await open.table(`SELECT ${list.join()} FROM ${target.table}`, Infinity, fields)).rows);
      }
    });
  }
  for (const file of files) note(file, await textsOfFile(lab, file));
  return arrivals;
}

async function textsOfFile(lab, { name: format, cells }) {
  const columns = ["id", ...columnsOf(cells)];
  const fields = format === "parquet" ? [] : columns.map((name) => ({ name, type: "text" }));
  const rows = format === "xml" ? { rows: "/*/*" } : {};
  const read = await run(
    lab,
    { type: `${formats[format]}-input`, settings: { file: `${format}.${format}`, fields, ...rows } },
    [],
  );
  expect([read.error?.message, read.rejected("Read")]).toEqual([undefined, []]);
  const spell = (value, at) =>
    read.fields("Read")[at].type === "binary" ? Buffer.from(value, "base64").toString("hex") : String(value);
  return read.rows("Read").map((row) => row.map((value, at) => (value === null ? null : spell(value, at))));
}

const described = (arrivals) =>
  arrivals.map(({ declared, value, target, text }) => `${declared} ${value} → ${target}: ${text}`);

describe.runIf(canStart("postgres") && canStart("mysql"))("a value arrives, or its row fails", () => {
  test.for([...databases, ...Object.keys(formats)])("from %s", { timeout: 120_000 }, async (from) => {
    const lab = await openLab();
    const arrivals = await copyEverywhere(lab, await (formats[from] ? fileSource : tableSource)(lab, from));
    expect.soft(described(arrivals.filter(({ changed }) => changed))).toEqual([]);

    // PostgreSQL's time holds no durations.
    const isDuration = ({ target, declared, value }) =>
      target === "postgres new" && declared === "time" && value[0] === "-";
    const mustArrive = ({ target, into, declared, value }) =>
      (/^(sqlite new|postgres new|csv|json|xml|xlsx)$/.test(target) && !isDuration({ target, declared, value })) ||
      into === "text" ||
      (target.startsWith(from) && into === declared);
    expect(described(arrivals.filter((arrival) => arrival.failed && mustArrive(arrival)))).toEqual([]);
  });
});

test.runIf(canStart("postgres") && canStart("mysql"))(
  "PostgreSQL's money is copied as a number, and can be a key",
  async () => {
    const lab = await openLab();
    const [copy, own] = ["mysql", "postgres"].map((database) => dropLater(lab, database, `${lab.prefix}_money`));
    await inTransaction(lab, "postgres", [{ text: `CREATE TABLE ${own} (paid money)` }]);
    const amounts = ["-5.00", "12.34", "92233720368547758.07"];
    const sql = `SELECT unnest('{${amounts.join()}}'::numeric[])::money AS paid`;
    const merge = { connection: "postgres", table: own, keys: [{ column: "paid", field: "paid" }] };
    const source = { type: "table-input", settings: { connection: "postgres", sql } };
    const toMysql = { connection: "mysql", table: copy, createTable: true };
    const first = await run(lab, source, [
      { name: "Copy", type: "table-output", settings: toMysql },
      { name: "Load", type: "table-output", settings: { connection: "postgres", table: own } },
    ]);
    const again = await run(lab, source, [{ name: "Merge", type: "insert-update", settings: merge }]);
    expect([first.error, again.error, again.rejected("Merge")]).toEqual([undefined, undefined, []]);
    const stored = async (database, query) => (await lab.sql[database]((open) => open.table(query))).rows.flat();
    expect(await stored("mysql", `SELECT CAST(paid AS CHAR) FROM ${copy} ORDER BY paid`)).toEqual(amounts);
    expect(await stored("postgres", `SELECT paid::numeric::text FROM ${own} t ORDER BY t.paid`)).toEqual(amounts);
  },
);
