import { join } from "node:path";
import { sqlText } from "../harness.mjs";

const MOST_ROWS = 2_000_000;

/** Readings as programs export them: floats in all their digits, 19-digit ids, instants with milliseconds, and text in several scripts. */
const readings = (rows) => `SELECT md5(i::text) AS id, 'device-' || hash(i) % 20000 AS device,
  strftime(TIMESTAMP '2025-01-01' + to_milliseconds(i * 7919), '%Y-%m-%dT%H:%M:%S.%gZ') AS seen,
  hash(i * 3) / 2 ** 64 * 80 + 1 AS latitude, hash(i * 5) / 2 ** 64 * -170 - 1 AS longitude,
  ['München', 'São Paulo', '東京', 'New York, NY'][1 + (hash(i * 7) % 4)::int] AS city,
  (hash(i * 11) % 9000000000000000000)::bigint AS message, (hash(i * 13) % 1000000 / 100)::decimal(8, 2) AS amount
  FROM range(${rows}) AS numbers(i)`;

const filesOf = (bench, rows) =>
  bench.shared(`readings ${rows}`, async () => {
    const [csv, parquet] = ["csv", "parquet"].map((ending) => join(bench.scratch, `readings-${rows}.${ending}`));
    for (const file of [csv, parquet]) await bench.query(`COPY (${readings(rows)}) TO ${sqlText(file)}`);
    return { "text-file": csv, parquet };
  });

/** Both sides detect the fields. `kept` are the columns whose values must agree. */
const workload = (name, { input = "text-file", steps = [], select = "SELECT * FROM input", kept }) => ({
  name,
  async run(bench) {
    const file = (await filesOf(bench, bench.upTo(MOST_ROWS)))[input];
    const [written, expected] = ["ours.csv", "yardstick.csv"].map((each) => join(bench.out, each));
    const all = [{ type: `${input}-input`, file }, ...steps, { type: "text-file-output", file: written }];
    const flow = {
      samovar: 1,
      steps: all.map((step) => ({ name: step.type, ...step })),
      hops: all.slice(1).map(({ type }, at) => ({ from: all[at].type, to: type })),
    };
    const ours = await bench.samovar(bench.flow(`${name}.transform.yaml`, JSON.stringify(flow)));
    const yardstick = await bench.duckdb(
      `COPY (WITH input AS (FROM ${sqlText(file)}) ${select}) TO ${sqlText(expected)}`,
    );
    const digest = (each) => `SELECT count(*), sum(hash(${kept})) FROM ${sqlText(each)}`;
    if ((await bench.query(`${digest(written)} EXCEPT ${digest(expected)}`)).length > 0)
      throw new Error("the rows differ from the yardstick's");
    return { target: 1.3, ours, yardstick };
  },
});

const kept = "id, device, seen, latitude, longitude, city, message, amount";
const byCity = "SELECT city, sum(amount::decimal(8, 2)) AS total FROM input GROUP BY city";
const grouping = { type: "group-by", by: ["city"], aggregates: [{ name: "total", function: "sum", field: "amount" }] };

export default [
  workload("copy-readings", { kept }),
  workload("sort-readings", {
    steps: [{ type: "sort", by: [{ field: "latitude" }] }],
    select: "SELECT * FROM input ORDER BY latitude",
    kept,
  }),
  workload("group-parquet", { input: "parquet", steps: [grouping], select: byCity, kept: "city, total" }),
  workload("sql-step", { steps: [{ type: "sql", sql: byCity }], select: byCity, kept: "city, total" }),
];
