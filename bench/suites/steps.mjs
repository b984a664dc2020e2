import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { orderFields, orderMaker } from "../data.mjs";
import { libraryTimer } from "../library.mjs";
import { notTimed, timed } from "../sweep/entries.mjs";

const SMALL = 1000;
const LARGE = 1_000_000;
const connections = { db: { type: "sqlite", file: "orders.sqlite" } };

const stepTypes = () =>
  readdirSync(new URL("../../engine/library/steps/", import.meta.url), { recursive: true })
    .filter((path) => basename(path) !== path && /(?<!\.test)\.ts$/.test(path))
    .map((path) => basename(path, ".ts"));

const reader = (file, name = "Read") => ({ name, type: "text-file-input", file: `\${DATA}/${file}` });

/** Saves a flow of steps in a row. `side` is a second input of the one called "Step". */
function save(file, steps, side) {
  const hops = steps.slice(1).map(({ name }, index) => ({ from: steps[index].name, to: name }));
  if (side) hops.push({ from: "Side", to: "Step", input: side[0] });
  const all = side ? [...steps, reader(side[1], "Side")] : steps;
  writeFileSync(file, JSON.stringify({ samovar: 1, parameters: { DATA: {} }, connections, steps: all, hops }));
  return file;
}

/** A dBase III table of the orders, as text. */
function dbfOf(rows) {
  const widths = [8, 8, 19, 2, 9, 9, 2, 6, 24, 32];
  const head = Buffer.alloc(32 * (widths.length + 1) + 1);
  head.writeUInt8(3, 0);
  head.writeUInt32LE(rows, 4);
  head.writeUInt16LE(head.length, 8);
  head.writeUInt16LE(
    widths.reduce((sum, width) => sum + width, 1),
    10,
  );
  widths.forEach((width, index) => {
    const at = 32 * (index + 1);
    head.write(orderFields[index][0].slice(0, 10), at);
    head.write("C", at + 11);
    head.writeUInt8(width, at + 16);
  });
  head.writeUInt8(0x0d, head.length - 1);
  const order = orderMaker(rows);
  const record = (_, row) =>
    ` ${order(row + 1)
      .map((text, index) => text.padEnd(widths[index]))
      .join("")}`;
  return Buffer.concat([head, Buffer.from(Array.from({ length: rows }, record).join(""), "latin1")]);
}

/** Gives a function that times a step on up to `size` rows, in a folder of its own, beside reading as many of the CSV. */
async function sweeper(bench, time, size) {
  const folder = join(bench.out, String(size));
  mkdirSync(join(folder, "copies"), { recursive: true });
  const saved = (name, steps, side) => save(join(folder, `${name}.transform.yaml`), steps, side);
  const run = async (file, rows) => time(file, { threads: 1, parameters: { DATA: await bench.orders(rows) } });
  const end = { name: "End", type: "take-all" };
  saved("inner", [
    { name: "In", type: "rows-from-parent" },
    { name: "Out", type: "rows-to-parent" },
  ]);
  saved("empty", [{ name: "Rows", type: "generate-rows" }]);
  writeFileSync(join(folder, "orders.dbf"), dbfOf(size));
  const columns = orderFields.map(([name, , , type]) => `${name} ${type}`).join(", ");
  const sql = `CREATE TABLE orders (${columns}, flag VARCHAR, PRIMARY KEY (order_id))`;
  await run(saved("table", [{ name: "Create", type: "execute-sql", connection: "db", sql }]), size);

  const reading = (rows) =>
    bench.shared(`reading ${rows}`, async () => {
      const file = saved("read", [reader("orders.csv"), end]);
      return Math.min(await run(file, rows), await run(file, rows), await run(file, rows));
    });

  return async (type, { settings, source, side, before, most = Infinity }) => {
    const rows = Math.min(size, bench.upTo(most));
    const step = { name: "Step", type, ...(typeof settings === "function" ? settings(rows) : settings) };
    const leading = source ? [] : [reader("orders.csv"), ...(before ? [{ name: "Before", ...before }] : [])];
    const read = await reading(rows);
    const usedBefore = process.cpuUsage();
    const whole = await run(saved("step", [...leading, step, end], side), rows);
    const { user, system } = process.cpuUsage(usedBefore);
    return { rows, read, whole, cpuSeconds: (user + system) / 1e6, own: source ? whole : Math.max(0, whole - read) };
  };
}

/** A step's time is what it adds to reading the CSV, on one thread. A source's is all of its run. */
async function run(bench) {
  const listed = [...Object.keys(timed), ...Object.values(notTimed).flat()];
  const results = stepTypes()
    .filter((type) => !listed.includes(type))
    .map((name) => ({ name, wrong: "it has no entry in bench/sweep/entries.mjs" }));
  const time = await libraryTimer(bench);
  cpSync(new URL("../sweep/plugin", import.meta.url), join(process.env.SAMOVAR_HOME, "plugins", "take-all"), {
    recursive: true,
  });
  const onFew = await sweeper(bench, time, SMALL);
  const onMany = await sweeper(bench, time, Math.max(SMALL + 1, bench.upTo(LARGE)));
  for (const [name, entry] of Object.entries(timed)) {
    try {
      const [few, many] = [await onFew(name, entry), await onMany(name, entry)];
      results.push({
        name,
        ours: { seconds: many.own },
        whole: { seconds: many.whole, cpuSeconds: many.cpuSeconds },
        yardstick: { name: `reading ${many.rows.toLocaleString("en")} rows`, seconds: many.read },
        target: entry.plain ? 1 : undefined,
        note: `a run of ${few.rows.toLocaleString("en")}: ${(few.whole * 1000).toFixed(0)} ms`,
      });
    } catch (error) {
      results.push({ name, wrong: error.message });
    }
  }
  const skipped = Object.entries(notTimed).flatMap(([why, names]) => names.map((name) => ({ name, skipped: why })));
  return [...results, ...skipped];
}

export default [{ name: "every-step", run }];
