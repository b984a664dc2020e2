import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { orderFields } from "../data.mjs";

const MOST_ROWS = 1_000_000;
const types = { order_id: "integer", customer_id: "integer", quantity: "integer", unit_price: "decimal" };
const fields = orderFields.map(([name]) => ({ name, type: types[name] ?? "text" }));

/** Cuts the orders into files of about one size. */
function deliver(orders, folder, count) {
  const text = readFileSync(orders, "utf8");
  const header = text.slice(0, text.indexOf("\n") + 1);
  const rowStart = /\n(?=\d+,\d+,)|$/g;
  mkdirSync(folder);
  for (let file = 1, start = header.length; file <= count; file++) {
    rowStart.lastIndex = Math.floor((text.length * file) / count);
    const end = rowStart.exec(text).index + 1;
    writeFileSync(join(folder, `orders-${String(file).padStart(4, "0")}.csv`), header + text.slice(start, end));
    start = end;
  }
}

/** A reader, a check that fails the rows of one customer in a thousand, and a writer. `rejects` takes those rows. */
function flowOf(read, rejects, output) {
  const steps = [
    { name: "Read", ...read, fields },
    { name: "Check", type: "validate", rules: [{ field: "customer_id", condition: "customer_id % 1000 <> 7" }] },
    { name: "Write", type: "text-file-output", file: output, append: read.type === "drop-folder" },
    { name: "Rejects", ...rejects },
  ];
  const hops = [
    { from: "Read", to: "Check" },
    { from: "Check", to: "Write" },
    { from: "Check", to: "Rejects", output: "rejected" },
  ];
  return JSON.stringify({ samovar: 1, steps, hops });
}

const workload = (name, files) => ({
  name,
  async run(bench) {
    const [sent, work] = ["sent", "work"].map((folder) => join(bench.out, folder));
    deliver(join(await bench.orders(bench.upTo(MOST_ROWS)), "orders.csv"), sent, files);
    function before() {
      rmSync(work, { recursive: true, force: true });
      cpSync(sent, join(work, "inbox"), { recursive: true, preserveTimestamps: true });
    }
    const [written, expected] = [join(work, "ours.csv"), join(bench.out, "yardstick.csv")];
    const drop = { type: "drop-folder", folder: join(work, "inbox"), quietSeconds: 0 };
    const dropFlow = flowOf(drop, { type: "reject-workbook", folder: join(work, "returned") }, written);
    const plainFlow = flowOf({ type: "text-file-input", file: join(sent, "*.csv") }, { type: "dummy" }, expected);
    const ours = await bench.samovar(bench.flow("drop.transform.yaml", dropFlow), { before });
    const plain = await bench.samovar(bench.flow("plain.transform.yaml", plainFlow));
    await bench.sameBytes(written, expected);
    return { ours, yardstick: { name: "Text file input", ...plain } };
  },
});

export default [workload("drop-many-files", 200), workload("drop-one-file", 1)];
