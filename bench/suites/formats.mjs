import { join } from "node:path";
import { orderFields } from "../data.mjs";
import { readCsv } from "../file-workload.mjs";
import { sqlText } from "../harness.mjs";

const MOST_ROWS = 2_000_000;
const typed = orderFields.map(([name, , , type]) => `${name}::${type}`).join(", ");

/** Times a copy from one format to another, which both sides tell by the files' endings and whose fields they detect. */
async function convert(bench, from, [input, output], ending) {
  const [written, expected] = ["ours", "yardstick"].map((name) => join(bench.out, `${output}-${name}.${ending}`));
  const steps = [
    { name: "Read", type: `${input}-input`, file: from },
    { name: "Write", type: `${output}-output`, file: written },
  ];
  const flow = JSON.stringify({ samovar: 1, steps, hops: [{ from: "Read", to: "Write" }] });
  const ours = await bench.samovar(bench.flow("convert.transform.yaml", flow));
  const yardstick = await bench.duckdb(`COPY (FROM ${sqlText(from)}) TO ${sqlText(expected)}`);
  return { ours, yardstick, written };
}

const format = (name, type, ending, target) => ({
  name,
  async run(bench) {
    const orders = join(await bench.orders(bench.upTo(MOST_ROWS)), "orders.csv");
    const digest = async (table) =>
      JSON.stringify(await bench.query(`SELECT count(*)::text, sum(hash(${typed}))::text FROM ${table}`));
    const { written: made, ...writing } = await convert(bench, orders, ["text-file", type], ending);
    const { written: back, ...reading } = await convert(bench, made, [type, "text-file"], "csv");
    const expected = await digest(readCsv(orders, orderFields));
    for (const file of [made, back])
      if ((await digest(sqlText(file))) !== expected) throw new Error(`${file} differs from the orders`);
    return [
      { name: `write-${name}`, target, ...writing },
      { name: `read-${name}`, target, ...reading },
    ];
  },
});

export default [
  format("gzip", "text-file", "csv.gz"),
  format("json-lines", "json", "jsonl", 1.3),
  format("parquet", "parquet", "parquet", 1.3),
];
