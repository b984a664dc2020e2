import { expect, test } from "vitest";
import { valuesOf } from "../../../../data/column.ts";
import { onDatabases, testDatabase } from "../../../../testing/databases.ts";
import { DataRows, MessageSplitter } from "./messages.ts";

const int32 = (value) => Buffer.from(Int32Array.of(value).buffer).reverse();
const message = (letter, body) => Buffer.concat([Buffer.from(letter), int32(body.length + 4), body]);
const cell = (text) => (text === null ? [int32(-1)] : [int32(Buffer.byteLength(text)), Buffer.from(text)]);
const row = (...texts) => message("D", Buffer.concat([Buffer.from([0, texts.length]), ...texts.flatMap(cell)]));

test("rows and other messages come whole and in order, wherever the network cuts them", () => {
  const [empty, notice] = [message("I", Buffer.alloc(0)), message("N", Buffer.from("DDDD"))];
  const sent = Buffer.concat([empty, row("né", null), notice, row("", "D☃"), empty]);
  for (let first = 0; first < sent.length; first++) {
    for (const size of [1, 2, 3, 5, 7, sent.length]) {
      const order = [];
      const rows = new DataRows(["text", "text"], 10);
      const splitter = new MessageSplitter((other) => order.push(other.toString("hex")));
      splitter.takeRow = (bytes, at) => rows.add(bytes, at, order.push("row"));
      splitter.add(sent.subarray(0, first));
      for (let at = first; at < sent.length; at += size) splitter.add(sent.subarray(at, at + size));
      const { columns, statements } = rows.take();
      expect([order, columns.map(valuesOf), [...statements]]).toEqual([
        [empty.toString("hex"), "row", notice.toString("hex"), "row", empty.toString("hex")],
        [
          ["né", ""],
          [null, "D☃"],
        ],
        [2, 4],
      ]);
    }
  }
});

onDatabases(
  (type) => {
    test("each statement's rows are read by its own column types", async () => {
      const { connected } = await testDatabase(type);
      const statements = ["'\\x41'::bytea", "'\\x41'::text", "''::bytea"].map((value) => ({ text: `SELECT ${value}` }));
      const rows = await connected((database) => database.queryAll(statements, [{ name: "value", type: "text" }]));
      expect([valuesOf(rows.columns[0]), [...rows.statements]]).toEqual([
        ["A", "\\x41", ""],
        [0, 1, 2],
      ]);
    });

    test("an offset with seconds is read among ordinary ones", async () => {
      const { sql } = await testDatabase(type);
      const query =
        "SELECT at::timestamptz FROM (VALUES ('2024-01-01 00:00Z'), (NULL), ('1850-01-01 00:00Z')) given (at)";
      expect(await sql("SET TimeZone = 'America/Chicago'", query)).toEqual(await sql("SET TimeZone = 'UTC'", query));
    });
  },
  ["postgres"],
);
