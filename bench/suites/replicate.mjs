import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { canStart } from "../../engine/testing/servers.mjs";
import { clientOf, loadData, ordersTable } from "./databases.mjs";

const TABLE = "bench_replicated";
const MOST_MEGABYTES = 400;

const connection = (type, { DB_HOST, DB_PORT, DB_NAME, DB_USER }) =>
  `{ type: ${type}, host: ${DB_HOST}, port: ${DB_PORT}, database: ${DB_NAME}, user: ${DB_USER}, password: "\${${type}}" }`;

const jobOf = (source, target, table) => `samovar: 1
name: replicate
connections:
  shop: ${connection("mysql", source.variables)}
  warehouse: ${connection("postgres", target.variables)}
entries:
  - { name: Start, type: start }
  - { name: Copy, type: replicate, from: shop, to: warehouse, tables: [${table}] }
hops:
  - { from: Start, to: Copy }
`;

const inShell = (words) => words.map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`).join(" ");

/** Throws unless both tables have the same rows, by a hash that both databases can make. */
async function expectSameRows(source, target) {
  const line = `CONCAT_WS('|', order_id, customer_id, ordered_at, country, status, sku, quantity, unit_price, email, note)`;
  const digest = async (client, number) =>
    (await client.sql(`SELECT CONCAT(COUNT(*), ' ', SUM(${number})) FROM ${TABLE}`)).trim();
  const [theirs, ours] = await Promise.all([
    digest(source, `CAST(CONV(LEFT(MD5(${line}), 7), 16, 10) AS UNSIGNED)`),
    digest(target, `('x' || LEFT(MD5(${line}), 7))::bit(28)::int`),
  ]);
  if (ours !== theirs) throw new Error(`the copy differs from its source: ${ours} against ${theirs}`);
}

async function timePgloader(bench, source, target, before) {
  if (spawnSync("pgloader", ["--version"]).error) return undefined;
  const script = `LOAD DATABASE FROM ${source.address} INTO ${target.address}
    INCLUDING ONLY TABLE NAMES MATCHING '${TABLE}' ALTER SCHEMA '${source.variables.DB_NAME}' RENAME TO 'public';`;
  const flags = ["--on-error-stop", "--root-dir", join(bench.out, "pgloader"), bench.flow("replicate.load", script)];
  const timed = await bench.time("pgloader", flags, { before });
  const rows = Number(await target.sql(`SELECT COUNT(*) FROM ${TABLE}`));
  if (rows !== bench.rows) throw new Error(`pgloader copied ${rows} rows`);
  return { name: "pgloader", ...timed };
}

async function run(bench) {
  if (!canStart("mysql") || !canStart("postgres")) return { skipped: "it needs MariaDB and PostgreSQL" };
  const [source, target] = [await clientOf(bench, "mysql"), await clientOf(bench, "postgres")];
  const index = `CREATE INDEX by_time ON ${TABLE} (ordered_at)`;
  await source.sql(`${ordersTable(TABLE, "datetime")}; ${loadData(join(await bench.orders(), "orders.csv"), TABLE)};
    ${index}; ANALYZE TABLE ${TABLE}`);
  const before = async () => {
    await target.sql(`DROP TABLE IF EXISTS ${TABLE}`);
    await target.sql("CHECKPOINT");
  };

  // All three end with the same table, key and index. The pipe builds them last, which is its fastest way.
  const load = [ordersTable(TABLE, "timestamp").replace(" PRIMARY KEY", ""), `COPY ${TABLE} FROM STDIN NULL 'NULL'`];
  const statements = [...load, `ALTER TABLE ${TABLE} ADD PRIMARY KEY (order_id)`, index];
  const psql = [...target.command.slice(0, -1), ...statements.flatMap((statement) => ["-c", statement])];
  const pipe = `${inShell([...source.command, `SELECT * FROM ${TABLE}`])} | ${inShell(psql)}`;
  const piped = { name: "mariadb --quick | psql", ...(await bench.time("sh", ["-c", pipe], { before })) };
  const pgloader = await timePgloader(bench, source, target, before);

  const variables = { mysql: source.variables.DB_PASSWORD, postgres: target.variables.DB_PASSWORD };
  async function replicate(table, prepare) {
    const job = bench.flow("replicate.job.yaml", jobOf(source, target, table));
    const ours = await bench.samovar(job, { variables, before: prepare });
    await expectSameRows(source, target);
    return { ours, mostMegabytes: MOST_MEGABYTES };
  }
  let night = 0;
  const change = (deletes) => async () => {
    night++;
    await source.sql(`UPDATE ${TABLE} SET status = 'changed', ordered_at = '2026-01-01' + INTERVAL ${night} DAY
      + INTERVAL order_id % 80000 SECOND WHERE order_id % 100 = ${night};
      DELETE FROM ${TABLE} WHERE ${deletes} AND order_id % 1000 = ${night + 50}`);
  };
  const withCursor = `{ name: ${TABLE}, cursor: ordered_at }`;
  const first = await replicate(withCursor, before);
  const yardstick = { ...first.ours, name: "our first copy" };
  return [
    { name: "replicate-first", ...first, yardstick: piped, target: 1 },
    {
      name: "replicate-pgloader",
      ...(pgloader ? { ...first, yardstick: pgloader, target: 0.25 } : { skipped: "pgloader is not installed" }),
    },
    { name: "replicate-cursor", ...(await replicate(withCursor, change(false))), yardstick, target: 0.2 },
    { name: "replicate-deletes", ...(await replicate(withCursor, change(true))), yardstick },
    { name: "replicate-compared", ...(await replicate(`{ name: ${TABLE} }`, change(true))), yardstick },
  ];
}

export default [{ name: "replicate", run }];
