import { join } from "node:path";
import { customersFor, headerOf, orderFields, orderMaker, quotedIfNeeded, writeLines } from "../data.mjs";

const types = { Integer: "integer", Date: "datetime", String: "text", Number: "decimal" };
const fields = orderFields.map(([name, type]) => ({ name, type: types[type] }));
const write = (name) => ({ name, type: "text-file-output", file: `\${OUT}/${name}.csv` });

/** Copies the orders of DATA. Those that fail are set aside or, with `errorHop`, written to another file. */
function copyFlow(bench, { errorHop, snapshotSeconds }) {
  const read = { name: "read", type: "text-file-input", file: "${DATA}/orders.csv", fields };
  const flow = {
    samovar: 1,
    logging: { snapshotSeconds },
    parameters: { DATA: {}, OUT: {} },
    steps: errorHop ? [read, write("good"), write("bad")] : [{ ...read, onError: "set-aside" }, write("good")],
    hops: [{ from: "read", to: "good" }, ...(errorHop ? [{ from: "read", output: "rejected", to: "bad" }] : [])],
  };
  return bench.flow("failures.transform.yaml", JSON.stringify(flow));
}

/** Every row has a price that cannot be read, and no two have the same. */
function writeBadOrders(bench) {
  const order = orderMaker(customersFor(bench.rows));
  const lineOf = (id) =>
    order(id)
      .with(7, `n/a ${id}`)
      .map((text) => quotedIfNeeded(text, ","))
      .join(",");
  writeLines(join(bench.out, "orders.csv"), headerOf(orderFields, ","), bench.rows, lineOf);
  return bench.out;
}

const plainRun = async (bench, flow, name) => ({
  name,
  ...(await bench.samovar(flow, { data: await bench.orders() })),
});

const allFailing = (name, errorHop) => ({
  name,
  async run(bench) {
    const flow = copyFlow(bench, { errorHop });
    const yardstick = await plainRun(bench, flow, "No row fails");
    const ours = await bench.samovar(flow, { data: writeBadOrders(bench) });
    if (!ours.stderr.includes(`${bench.rows.toLocaleString("en")} rejected`)) throw new Error("not every row failed");
    return { ours, yardstick, target: 3 };
  },
});

export default [
  allFailing("all-set-aside", false),
  allFailing("all-down-error-hop", true),
  {
    name: "monitoring",
    async run(bench) {
      const withSnapshots = (snapshotSeconds) => copyFlow(bench, { snapshotSeconds });
      const yardstick = await plainRun(bench, withSnapshots(3600), "No snapshots");
      return {
        ours: await plainRun(bench, withSnapshots(0.1)),
        yardstick,
        target: 1.05,
        note: "ten snapshots a second",
      };
    },
  },
];
