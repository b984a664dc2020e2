import { join } from "node:path";
import { orderFields, randomNumbers, writeLines } from "../data.mjs";
import { readCsv, sameRows } from "../file-workload.mjs";
import { sqlText } from "../harness.mjs";

const types = { BIGINT: "integer", VARCHAR: "text", TIMESTAMP: "datetime", "DECIMAL(10,2)": "decimal" };
const masks = { datetime: "yyyy-MM-dd HH:mm:ss", decimal: "0.00" };

const paymentFields = [
  ["paid_order", "Integer", "#", "BIGINT"],
  ["method", "String", "", "VARCHAR"],
  ["amount", "Number", "0.00", "DECIMAL(10,2)"],
];

/** A payment for as many orders as there are, in no order. Some orders get several, and some none. */
function writePayments(file, count) {
  const below = randomNumbers(5);
  const payment = () => `${1 + below(count)},${["card", "cash", "transfer"][below(3)]},${below(900)}.${10 + below(90)}`;
  writeLines(file, "paid_order,method,amount", count, payment);
}

const input = (name, file, fields) => ({
  name,
  type: "text-file-input",
  file,
  fields: fields.map(([field, , , type]) => ({ name: field, type: types[type], mask: masks[types[type]] })),
});

/** One step between the orders and a CSV file. `port` is where it takes the payments, if it does. */
const workload = (name, { step, port, select, target = 1.3 }) => ({
  name,
  async run(bench) {
    const orders = join(await bench.orders(), "orders.csv");
    const [payments, written, expected] = ["payments", name, "yardstick"].map((file) => join(bench.out, `${file}.csv`));
    if (port) writePayments(payments, bench.rows);
    const tables = { orders: readCsv(orders, orderFields), payments: readCsv(payments, paymentFields) };
    const sql = select.replace(/\b(orders|payments)\b/g, (table) => tables[table]);
    const yardstick = await bench.duckdb(
      `COPY (${sql}) TO ${sqlText(expected)} (HEADER, TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%S')`,
    );
    const fields = (await bench.query(`DESCRIBE ${sql}`)).map(([field, type]) => ({
      name: field,
      mask: types[type] === "decimal" ? masks.decimal : undefined,
    }));
    const flow = {
      samovar: 1,
      name,
      steps: [
        input("orders", orders, orderFields),
        ...(port ? [input("payments", payments, paymentFields)] : []),
        { name: "step", ...step },
        { name: "write", type: "text-file-output", file: written, fields },
      ],
      hops: [
        { from: "orders", to: "step" },
        ...(port ? [{ from: "payments", to: "step", input: port }] : []),
        { from: "step", to: "write" },
      ],
    };
    const ours = await bench.samovar(bench.flow(`${name}.transform.yaml`, JSON.stringify(flow)));
    await sameRows(bench, written, expected);
    return { target, ours, yardstick };
  },
});

const count = { name: "n", function: "count-rows" };
const quantity = { name: "qty", function: "sum", field: "quantity" };
const statuses = ["shipped", "returned", "cancelled", "pending"];
const ofCustomer = "(PARTITION BY customer_id ORDER BY order_id)";

export default [
  workload("group-by-text", {
    step: { type: "group-by", by: ["email"], aggregates: [count, quantity] },
    select: "SELECT email, count(*) AS n, sum(quantity) AS qty FROM orders GROUP BY ALL",
  }),
  workload("group-into-few", {
    step: {
      type: "group-by",
      by: ["country", "status"],
      aggregates: [count, quantity, { name: "latest", function: "maximum", field: "ordered_at" }],
    },
    select:
      "SELECT country, status, count(*) AS n, sum(quantity) AS qty, max(ordered_at) AS latest FROM orders GROUP BY ALL",
  }),
  workload("count-distinct", {
    step: {
      type: "group-by",
      by: ["country"],
      aggregates: [{ name: "n", function: "count-distinct", field: "email" }],
    },
    select: "SELECT country, count(DISTINCT email) AS n FROM orders GROUP BY ALL",
  }),
  workload("median", {
    step: { type: "group-by", by: ["sku"], aggregates: [{ name: "middle", function: "median", field: "quantity" }] },
    select: "SELECT sku, regexp_replace(median(quantity)::VARCHAR, '[.]0$', '') AS middle FROM orders GROUP BY ALL",
  }),
  workload("running-sum", {
    step: {
      type: "group-by",
      by: ["customer_id"],
      keepRows: true,
      aggregates: [{ ...quantity, function: "running-sum" }],
    },
    select: `SELECT *, sum(quantity) OVER ${ofCustomer} AS qty FROM orders`,
  }),
  workload("pivot", {
    step: {
      type: "pivot",
      by: ["customer_id"],
      keyField: "status",
      columns: statuses.map((key) => ({ ...quantity, name: key, key })),
    },
    select: `SELECT customer_id, ${statuses.map((key) => `sum(quantity) FILTER (status = '${key}') AS ${key}`).join(", ")}
      FROM orders GROUP BY ALL`,
  }),
  workload("unique", {
    step: { type: "unique", by: [{ field: "email" }] },
    select: "SELECT DISTINCT ON (email) * FROM orders ORDER BY order_id",
  }),
  workload("unique-whole-rows", { step: { type: "unique" }, select: "SELECT DISTINCT * FROM orders" }),
  workload("previous-and-next", {
    step: {
      type: "window",
      by: ["customer_id"],
      values: [
        { name: "before", function: "previous", field: "ordered_at" },
        { name: "after", function: "next", field: "sku" },
      ],
    },
    select: `SELECT *, lag(ordered_at) OVER ${ofCustomer} AS before, lead(sku) OVER ${ofCustomer} AS after FROM orders`,
  }),
  workload("rank", {
    step: {
      type: "window",
      by: ["customer_id"],
      order: [{ field: "unit_price", descending: true }],
      values: [{ name: "place", function: "rank" }],
    },
    select: "SELECT *, rank() OVER (PARTITION BY customer_id ORDER BY unit_price DESC) AS place FROM orders",
  }),
  workload("join-large", {
    step: { type: "join", keys: [{ field: "order_id", right: "paid_order" }] },
    port: "right",
    select: "FROM orders JOIN payments ON order_id = paid_order",
  }),
];
