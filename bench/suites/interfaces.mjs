import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { canStart } from "../../engine/testing/servers.mjs";
import { libraryTimer } from "../library.mjs";
import { withServer } from "../server.mjs";
import { inWindow } from "../window.mjs";
import { clientOf } from "./databases.mjs";

const SETTLE_MILLISECONDS = 1500;

/** In the page: the seconds from a click on a button until the status says that the run has finished. */
function timeRun(button) {
  const started = performance.now();
  button.click();
  return new Promise((resolve, reject) => {
    const look = () => {
      const status = document.querySelector(".run-status");
      if (status.dataset.state === "success") resolve((performance.now() - started) / 1000);
      else if (["failure", "killed"].includes(status.dataset.state)) reject(new Error(status.textContent));
      else setTimeout(look, 10);
    };
    look();
  });
}

/** From the request until the run has ended. */
async function timeOnServer({ call, ended }, flow) {
  const sent = Date.now();
  const { endedAt } = await ended((await call("/api/runs", { flow })).id);
  return (endedAt - sent) / 1000;
}

function save(bench, name, read, writers, connections) {
  const steps = [{ name: "Read", ...read }, ...writers];
  const hops = writers.map((writer) => ({ from: "Read", to: writer.name }));
  return bench.flow(`${name}.transform.yaml`, JSON.stringify({ samovar: 1, connections, steps, hops }));
}

const ordersOf = async (bench, rows) => ({
  type: "text-file-input",
  file: join(await bench.orders(rows), "orders.csv"),
});

/** Times one flow by each way of starting it. Beside its `writers`, it writes a CSV file, which must be the same each time. */
async function eachWay(bench, name, read, writers = [], connections) {
  const [written, expected] = [join(bench.out, "copy.csv"), join(bench.out, "expected.csv")];
  const saved = (file) =>
    save(bench, "copy", read, [{ name: "Write", type: "text-file-output", file }, ...writers], connections);
  const yardstick = { name: "the command line", ...(await bench.samovar(saved(expected))) };
  const flow = saved(written);
  async function checked(seconds) {
    await bench.sameBytes(written, expected);
    rmSync(written);
    return { ours: { seconds }, yardstick, target: 1.25 };
  }
  const byLibrary = await checked(await (await libraryTimer(bench))(flow));
  // The server settles while the window does.
  const [byWindow, byServer] = await withServer(bench, { [basename(flow)]: readFileSync(flow) }, [], async (server) => [
    await inWindow(bench, flow, async (page) => {
      await page.getByRole("group", { name: "Write", exact: true }).waitFor();
      await page.waitForTimeout(SETTLE_MILLISECONDS);
      return checked(await page.getByRole("button", { name: "Run", exact: true }).evaluate(timeRun));
    }),
    await checked(await timeOnServer(server, basename(flow))),
  ]);
  return [
    { name: `${name}-command`, ours: yardstick },
    { name: `${name}-library`, ...byLibrary },
    { name: `${name}-window`, ...byWindow },
    { name: `${name}-server`, ...byServer },
  ];
}

const copy = (name, rowsOf) => ({
  name,
  run: async (bench) => eachWay(bench, name, await ordersOf(bench, rowsOf(bench))),
});

/** Puts the orders in a file or table, and times a copy from there to another. */
async function stored(bench, name, most, read, writer, connections) {
  const orders = await ordersOf(bench, bench.upTo(most));
  await bench.samovar(save(bench, "fill", orders, [{ name: "Fill", ...writer("first") }], connections), { runs: 1 });
  return eachWay(bench, name, read, [{ name: "Again", ...writer("second") }], connections);
}

const format = (type, ending, most) => ({
  name: `${type}-copy`,
  run(bench) {
    const file = (name) => join(bench.out, `${name}.${ending}`);
    const read = { type: `${type}-input`, file: file("first") };
    return stored(bench, `${type}-copy`, most, read, (name) => ({ type: `${type}-output`, file: file(name) }));
  },
});

async function connectionTo(bench, type) {
  if (type === "sqlite") return { type, file: join(bench.out, "orders.sqlite") };
  const { variables, sql } = await clientOf(bench, type);
  await sql("DROP TABLE IF EXISTS bench_first, bench_second");
  const { DB_HOST: host, DB_PORT: port, DB_NAME: database, DB_USER: user, DB_PASSWORD } = variables;
  process.env.BENCH_PASSWORD = DB_PASSWORD;
  return { type, host, port: Number(port), database, user, password: "${BENCH_PASSWORD}" };
}

const database = (type) => ({
  name: `${type}-copy`,
  async run(bench) {
    if (type !== "sqlite" && !canStart(type)) return { skipped: `${type} is not installed` };
    const read = { type: "table-input", connection: "db", sql: "SELECT * FROM bench_first ORDER BY order_id" };
    const writer = (name) => ({ type: "table-output", connection: "db", table: `bench_${name}`, createTable: true });
    return stored(bench, `${type}-copy`, 200_000, read, writer, { db: await connectionTo(bench, type) });
  },
});

export default [
  copy("small-copy", () => 1000),
  copy("large-copy", ({ rows }) => rows),
  format("json", "jsonl", 1_000_000),
  format("parquet", "parquet", 1_000_000),
  format("xml", "xml", 100_000),
  format("excel", "xlsx", 100_000),
  ...["sqlite", "postgres", "mysql"].map(database),
];
