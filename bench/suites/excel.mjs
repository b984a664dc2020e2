import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const exceljs = fileURLToPath(new URL("../exceljs.mjs", import.meta.url));
const linesIn = (file) => readFileSync(file, "latin1").split("\n").length - 1;

/** Times a flow that reads one file and writes another, with everything detected. */
function copy(bench, reader, from, writer, to) {
  const steps = [
    { name: "read", type: reader, file: from },
    { name: "write", type: writer, file: to },
  ];
  const flow = { samovar: 1, name: "copy", steps, hops: [{ from: "read", to: "write" }] };
  return bench.samovar(bench.flow("copy.transform.yaml", JSON.stringify(flow)));
}

export default [
  {
    name: "xlsx",
    async run(bench) {
      const rows = bench.upTo(100_000);
      const orders = join(await bench.orders(rows), "orders.csv");
      const [ours, theirs, back] = ["ours.xlsx", "theirs.xlsx", "back.csv"].map((name) => join(bench.out, name));
      const beside = async (...args) => ({ name: "exceljs", ...(await bench.node([exceljs, ...args])) });
      const results = [
        {
          name: "xlsx-write",
          ours: await copy(bench, "text-file-input", orders, "excel-output", ours),
          yardstick: await beside("write", orders, theirs),
        },
      ];
      for (const [name, file] of Object.entries({ "xlsx-read": theirs, "xlsx-read-inline-text": ours })) {
        const yardstick = await beside("read", file, back);
        results.push({ name, yardstick, ours: await copy(bench, "excel-input", file, "text-file-output", back) });
        if (linesIn(back) !== rows + 1) throw new Error(`${name} gave ${linesIn(back) - 1} of ${rows} rows`);
      }
      return results.map((result) => ({ ...result, target: 0.5 }));
    },
  },
];
