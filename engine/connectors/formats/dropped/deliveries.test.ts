// Random deliveries, checked against a model of the table. A file is either refused, or has each of its rows there once.
import { existsSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import ExcelJS from "exceljs";
import { expect, test } from "vitest";
import { parseFlow } from "../../../storage/repositories/flow-file.ts";
import { testDatabase } from "../../../testing/databases.ts";
import { writeFiles } from "../../../testing/scratch.ts";

/** A price of `tbc` fails in the Drop folder, and one below zero in a later step. */
type Row = [id: number, price: number | "tbc"];
type Sent = { name: string; rows: Row[] };
type Delivery = Sent & { kind: string; content?: string | Buffer; mustLoad?: boolean };

const { SAMOVAR_TEST_FUZZ: scale = "1", SAMOVAR_TEST_SEED: firstSeed = "1" } = process.env;
const DELIVERIES = 16;

const isGood = ([, price]: Row) => price !== "tbc" && price > 0;
const asCsv = (rows: Row[], end = "\n") => ["id,price", ...rows, ""].join(end);

function sender(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  const below = (count: number) =>
    Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
  const pick = <Each>(all: Each[]) => all[below(all.length)];
  const sent: Sent[] = [];
  const returned: { name: string; content: Buffer }[] = [];
  let ids = 0;
  let files = 0;
  const price = () => 100 + below(900);
  const newRows = (count: number) =>
    Array.from({ length: count }, (): Row => [++ids, below(6) > 0 ? price() : pick(["tbc", -1] as const)]);
  const nextName = () => `orders-${++files}.csv`;
  const otherName = () => `${String(++files).replaceAll(/\d/g, (digit) => "abcdefghij"[Number(digit)])}.csv`;
  const nameAfter = ({ name }: Sent) =>
    pick([name, name, name.replace(".", " (1)."), name.replace(".", "_v2."), otherName()]);
  const send = () => ({ name: nextName(), rows: newRows(3 + below(12)), mustLoad: true });

  /** Most lines are mended, and not always in the same way. */
  async function mend() {
    const { name, content } = pick(returned);
    const book = await new ExcelJS.Workbook().xlsx.load(content as never);
    const rows: Row[] = [];
    book.worksheets[0].eachRow((row, number) => {
      if (number === 1) return;
      if (below(4) > 0) row.getCell(2).value = pick([50, 50, 50, 60]);
      rows.push([Number(row.getCell(1).value), row.getCell(2).value as number]);
    });
    return { name: pick([name, `mended-${++files}.xlsx`]), rows, content: Buffer.from(await book.xlsx.writeBuffer()) };
  }

  const kinds: Record<string, (old: Sent) => Omit<Delivery, "kind"> | ReturnType<typeof mend>> = {
    send,
    resend: (old) => ({ name: nameAfter(old), rows: old.rows }),
    saveAgain: (old) => ({ name: nameAfter(old), rows: old.rows, content: asCsv(old.rows.toReversed(), "\r\n") }),
    grow: (old) => ({ name: nameAfter(old), rows: [...old.rows, ...newRows(1 + below(4))] }),
    overlap: (old) => ({ name: otherName(), rows: [...newRows(4), pick(old.rows), ...newRows(2)] }),
    correct(old) {
      const rows = old.rows.map(([id, was], at): Row => [id, at > 0 && below(3) === 0 ? price() : was]);
      return { name: nameAfter(old), rows };
    },
    cut(old) {
      const whole = pick([send(), { name: nameAfter(old), rows: old.rows }]);
      sent.push(whole);
      const content = asCsv(whole.rows).slice(0, -2 - below(6));
      return { name: whole.name, rows: whole.rows.slice(0, content.endsWith("\n") ? -1 : undefined), content };
    },
    mend: () => (returned.length > 0 ? mend() : send()),
  };
  async function next(): Promise<Delivery> {
    const kind = sent.length === 0 ? "send" : pick([...Object.keys(kinds), "mend"]);
    const delivery = { kind, ...(await kinds[kind](pick(sent))) };
    if (delivery.name.endsWith(".csv") && kind !== "cut") sent.push(delivery);
    return delivery;
  }
  return { next, below, returned };
}

function flowInto(target: object) {
  const fields = ["id", "price"].map((name) => ({ name, type: "integer" }));
  const steps = [
    { name: "Drop", type: "drop-folder", folder: "in", failedFolder: "failed", fields },
    { name: "Check", type: "validate", rules: [{ field: "price", condition: "price > 0" }] },
    { name: "Load", connection: "db", table: "orders", ...target },
    { name: "Back", type: "reject-workbook", folder: "back" },
  ];
  const hops = [
    { from: "Drop", to: "Check" },
    { from: "Check", to: "Load" },
    ...["Drop", "Check"].map((from) => ({ from, to: "Back", output: "rejected" })),
  ];
  return parseFlow(JSON.stringify({ samovar: 1, steps, hops }), "a.transform.yaml").flow;
}

const targets = { "table-output": {}, "insert-update": { keys: [{ column: "id" }] } };
const seeds = Array.from({ length: 2 * Number(scale) }, (_, at) => Number(firstSeed) + at);

test.for(Object.keys(targets).flatMap((type) => seeds.map((seed) => [type, seed] as const)))(
  "no row is lost or doubled in %s, with the seed %i",
  async ([type, seed]) => {
    const { run, sql, folder } = await testDatabase("sqlite");
    await sql("CREATE TABLE orders (id integer, price integer)");
    const flow = flowInto({ type, ...targets[type] });
    const { next, below, returned } = sender(seed);
    const model = new Map<string, Row>();
    const story: string[] = [];
    for (let turn = 0; turn < DELIVERIES; turn++) {
      const { kind, name, rows, content = asCsv(rows), mustLoad } = await next();
      const path = join(folder, "in", name);
      function deliver() {
        writeFiles(folder, { [`in/${name}`]: content });
        utimesSync(path, 1e9 + turn, 1e9 + turn);
      }
      deliver();
      const kill = below(6);
      if (kill === 0) await run(flow, { beforeCommit: () => Promise.reject(new Error("Killed")) });
      const { error, resultFiles } = await run(flow);
      const isRefused = existsSync(join(folder, "failed", name));
      rmSync(join(folder, "failed"), { recursive: true, force: true });
      // A kill between the commit and the move leaves the file where it was.
      if (kill === 1 && !isRefused) {
        deliver();
        await run(flow);
      }
      story.push(`${kind} ${name} (kill ${kill}): ${rows.join(" ")}${isRefused ? " REFUSED" : ""}`);
      const told = story.join("\n");
      expect([error, existsSync(path), Boolean(isRefused && mustLoad)], told).toEqual([undefined, false, false]);
      for (const file of isRefused ? [] : resultFiles)
        returned.push({ name: file.split(/[\\/]/).at(-1)!, content: readFileSync(file) });
      // A table that only adds rows has each version of a row, but only one mending of it.
      const keyOf = ([id, price]: Row) =>
        type === "insert-update" || Number(price) < 100 ? `${id}` : `${id} ${price}`;
      for (const row of isRefused ? [] : rows.filter(isGood)) model.set(keyOf(row), row);
      const expected = [...model.values()].toSorted(
        (one, other) => one[0] - other[0] || Number(one[1]) - Number(other[1]),
      );
      expect(await sql("SELECT id, price FROM orders ORDER BY id, price"), told).toEqual(expected);
    }
  },
);
