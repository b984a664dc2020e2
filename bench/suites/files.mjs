import { join } from "node:path";
import { customerFields, orderFields } from "../data.mjs";
import { besideDuckDb, readCsv, sameRows } from "../file-workload.mjs";
import { csvInput, csvOutput, ktr } from "../kettle.mjs";

const read = csvInput("read", "${DATA}/orders.csv", orderFields);
const total = ["total", "Number", "0.00"];

/** `work` gives the steps between reading and writing, and what DuckDB selects from `orders` and `customers`. */
const workload = (name, goals, { file = name, steps = [], sides, fields = orderFields, select, check, ...more }) => ({
  name,
  async run(bench) {
    const data = await bench.orders();
    const tables = { orders: orderFields, customers: customerFields };
    const sql = select.replace(/\b(orders|customers)\b/g, (table) =>
      readCsv(join(data, `${table}.csv`), tables[table]),
    );
    const flow = ktr([read, ...steps, csvOutput(file, fields)], { sides });
    const checked = check && ((ours, theirs) => check(bench, ours, theirs));
    return {
      ...goals,
      ...(await besideDuckDb(bench, { name: file, flow, data, select: sql, check: checked, ...more })),
    };
  },
});

async function expectNone(bench, sql) {
  const [[count]] = await bench.query(sql);
  if (Number(count) > 0) throw new Error(`${count} rows differ from the yardstick's`);
}

const copy = { file: "copy", select: "FROM orders" };

const cleanFields = [...orderFields, total, ["segment", "String"]];
const clean = {
  steps: [
    {
      name: "filter",
      type: "FilterRows",
      compare: {
        condition: {
          leftvalue: "status",
          function: "<>",
          value: { name: "constant", type: "String", text: "cancelled" },
        },
      },
    },
    {
      name: "calculate",
      type: "Calculator",
      calculation: {
        field_name: "total",
        calc_type: "MULTIPLY",
        field_a: "unit_price",
        field_b: "quantity",
        value_type: "Number",
      },
    },
    { name: "lower", type: "StringOperations", fields: { field: { in_stream_name: "email", lower_upper: "lower" } } },
    {
      name: "look up",
      type: "StreamLookup",
      from: "customers",
      lookup: {
        key: { name: "customer_id", field: "customer_id" },
        value: { name: "segment", rename: "segment", type: "String" },
      },
    },
  ],
  sides: [[csvInput("customers", "${DATA}/customers.csv", customerFields), "look up"]],
  fields: cleanFields,
  select: `SELECT o.* REPLACE (lower(email) AS email), unit_price * quantity AS total, segment
    FROM orders o LEFT JOIN customers c USING (customer_id) WHERE status <> 'cancelled'`,
  check: sameRows,
};

const scripted = [["domain", "String"], total, ["band", "String"]];
const script = {
  steps: [
    {
      name: "script",
      type: "ScriptValueMod",
      compatible: false,
      jsScripts: {
        jsScript: {
          jsScript_type: 0,
          jsScript_name: "Row",
          jsScript_script: `var total = unit_price * quantity;
            var band = total > 1000 ? "high" : "low";
            var domain = email.split("@")[1].toLowerCase();`,
        },
      },
      fields: { field: scripted.map(([name, type]) => ({ name, rename: name, type })) },
    },
  ],
  fields: [...orderFields, ...scripted],
  select: `SELECT *, lower(split_part(email, '@', 2)) AS domain, unit_price * quantity AS total,
    if(unit_price * quantity > 1000, 'high', 'low') AS band FROM orders`,
};

const sortBy = (file, keys) => ({
  file,
  steps: [
    {
      name: "sort",
      type: "SortRows",
      fields: { field: keys.map((name) => ({ name, ascending: true, case_sensitive: true })) },
    },
  ],
  // The last key makes DuckDB's order that of a stable sort.
  select: `FROM orders ORDER BY ${keys.join(", ")}, order_id`,
});
const sort = sortBy("sort", ["customer_id", "ordered_at"]);

const groupFields = [
  ["country", "String", "", "VARCHAR"],
  ["sku", "String", "", "VARCHAR"],
  ["qty", "Integer", "#", "BIGINT"],
  ["avg_price", "Number", "0.0000", "DOUBLE"],
  ["n", "Integer", "#", "BIGINT"],
];
const aggregates = [
  { aggregate: "qty", subject: "quantity", type: "SUM" },
  { aggregate: "avg_price", subject: "unit_price", type: "AVERAGE" },
  { aggregate: "n", subject: "quantity", type: "COUNT_ANY" },
];
const group = {
  steps: [
    {
      name: "group",
      type: "MemoryGroupBy",
      group: { field: [{ name: "country" }, { name: "sku" }] },
      fields: { field: aggregates },
    },
  ],
  fields: groupFields,
  select:
    "SELECT country, sku, sum(quantity) AS qty, round(avg(unit_price), 4) AS avg_price, count(*) AS n FROM orders GROUP BY ALL",
  check: (bench, ours, theirs) =>
    expectNone(
      bench,
      `SELECT count(*) FROM ${readCsv(ours, groupFields)} a FULL JOIN ${readCsv(theirs, groupFields)} b USING (country, sku, qty, n)
        WHERE NOT coalesce(abs(a.avg_price - b.avg_price) < 0.00011, false)`,
    ),
};

const startup = {
  name: "startup",
  async run(bench) {
    const generate = {
      name: "generate",
      type: "RowGenerator",
      limit: 10,
      fields: { field: { name: "a", type: "String", nullif: "x" } },
    };
    const flow = bench.flow("startup.ktr", ktr([generate, { name: "end", type: "Dummy" }]));
    const yardstick = { name: "node -e 0", ...(await bench.time(process.execPath, ["-e", "0"], { runs: 7 })) };
    return { target: 5, yardstick, ours: await bench.samovar(flow, { runs: 7 }) };
  },
};

export default [
  workload("copy", { target: 0.65, mostMegabytes: 350 }, copy),
  workload(
    "copy-one-thread",
    { target: 2, mostMegabytes: 350 },
    { ...copy, args: ["--threads", "1"], settings: "SET threads = 1;" },
  ),
  workload("clean", { target: 0.45 }, clean),
  workload("script", { target: 0.8 }, script),
  workload("sort", { target: 0.8 }, sort),
  workload("sort-256M", { mostMegabytes: 600 }, { ...sort, args: ["--memory", "256M"] }),
  workload("sort-by-text", { target: 1.3 }, sortBy("sort-by-text", ["status", "email"])),
  workload("group", { target: 1.2 }, group),
  startup,
];
