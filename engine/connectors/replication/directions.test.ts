import { describe, expect, test } from "vitest";
import { replicationPair } from "../../testing/replication.ts";
import { canStart } from "../../testing/servers.mjs";
import { demandTable } from "../databases/connections/catalog.ts";
import { readForeignKeys, readIndexes } from "./structure.ts";

const types = ["sqlite", "postgres", "mysql"].filter((type) => type === "sqlite" || canStart(type));
const directions = types.flatMap((from) => types.map((to) => [from, to]));

const words = {
  sqlite: { id: "INTEGER PRIMARY KEY", time: "DATETIME", bytes: "BLOB", some: "X'00ff27'", big: "DECIMAL TEXT(30,4)" },
  postgres: { id: "serial PRIMARY KEY", time: "timestamp", bytes: "bytea", some: "'\\x00ff27'", big: "numeric" },
  mysql: {
    id: "int AUTO_INCREMENT PRIMARY KEY",
    time: "datetime(6)",
    bytes: "blob",
    some: "X'00ff27'",
    big: "decimal(30,4)",
  },
};

const shop = (type: string, { id, time, bytes, some, big } = words[type]) => `
  CREATE TABLE people (id ${id}, email varchar(40) NOT NULL UNIQUE, boss int, team int, vip boolean DEFAULT false,
    city varchar(20) DEFAULT 'O''Porto', photo ${bytes}, changed ${time} NOT NULL DEFAULT CURRENT_TIMESTAMP,
    FOREIGN KEY (boss) REFERENCES people (id));
  CREATE TABLE teams (id int PRIMARY KEY, head int, budget ${big}, share double precision,
    FOREIGN KEY (head) REFERENCES people (id) ON DELETE CASCADE);
  CREATE TABLE "Order ""Lines"".x?" ("select" varchar(10), "línea nº" int, day date, price decimal(8,2), PRIMARY KEY ("select", "línea nº"));
  CREATE TABLE events (what varchar(20), amount int);
  CREATE INDEX by_city ON people (city, changed DESC);
  INSERT INTO people (id, email, boss, vip, city, photo, changed) VALUES
    (0, 'zero@x', NULL, true, '', ${some}, '2024-03-31 01:30:00.000001'), (1, 'ana@x', NULL, false, NULL, NULL, '2024-01-01 00:00:00'),
    (2, 'bo@x', 1, NULL, 'NULL', NULL, '2024-01-01 00:00:00'), (7, 'cy@x', 2, true, 'a,"b"\n😀', NULL, '2024-01-01 00:00:00'),
    (9, 'di@x', NULL, true, 'Faro', NULL, '2024-01-01 00:00:00');
  INSERT INTO teams VALUES (1, 7, '12345678901234567890.1234', 0.1), (2, 9, '-0.5001', 1e300);
  UPDATE people SET team = 1 WHERE id = 7;
  INSERT INTO "Order ""Lines"".x?" VALUES ('abc', 1, '0001-01-01', 4.55), ('abc', 2, '9999-12-31', NULL), ('Zed', 1, NULL, -0.01);
  INSERT INTO events VALUES ('a', 1), ('a', 1), (NULL, NULL), ('b', 2);
  ${type === "sqlite" ? "" : "ALTER TABLE people ADD FOREIGN KEY (team) REFERENCES teams (id)"}`;

const LINES = '"Order ""Lines"".x?"';

const nextDay = `
  UPDATE people SET email = 'swap', changed = '2024-04-01 00:00:00' WHERE id = 1;
  UPDATE people SET email = 'ana@x', changed = '2024-04-01 00:00:00' WHERE id = 7;
  UPDATE people SET email = 'cy@x' WHERE id = 1;
  INSERT INTO people (id, email, changed) VALUES (12, 'ed@x', '2024-03-31 01:30:00.000001');
  UPDATE teams SET head = 12 WHERE id = 2;
  DELETE FROM people WHERE id = 9;
  UPDATE ${LINES} SET "select" = 'ABC' WHERE "línea nº" = 2;
  UPDATE ${LINES} SET price = 0 WHERE "select" = 'Zed';
  DELETE FROM events WHERE what = 'b';
  INSERT INTO events VALUES ('a', 1)`;

describe.each(directions)("from %s to %s", (from, to) => {
  test("an untidy schema is copied with its keys, and then followed", async () => {
    const { source, target, run, connected } = await replicationPair(from, to);
    const settings = { tables: [{ name: "*" }, { name: "people", cursor: "changed" }], rangeRows: 2, atOnce: 2 };
    async function expectSameRows() {
      for (const table of ["people", "teams", LINES, "events"]) {
        const sorted = async (sql) =>
          (await sql(`SELECT * FROM ${table}`)).map((row) => JSON.stringify(row)).toSorted();
        const plain = (rows: string[]) => rows.map((row) => row.replace(/"(-?\d+)(?:\.0+)?"/g, "$1"));
        expect(plain(await sorted(target))).toEqual(plain(await sorted(source)));
      }
    }
    await source(shop(from));

    const first = await run(settings);
    expect(first.status, first.log).toBe("success");
    expect(first.counts.people).toEqual(["First copy", 5, 5, 0, 0, 0, 5]);
    expect(first.notes).toBe(
      to === "postgres" ? "teams: Not carried: ON DELETE CASCADE of the foreign key from (head) to people." : "",
    );
    await expectSameRows();
    await connected("warehouse", async (database) => {
      const people = await demandTable(database, "people");
      const indexes = (await readIndexes(database, people)).map(({ kind, columns }) => `${kind} ${columns.join()}`);
      expect(indexes).toEqual(expect.arrayContaining(["primary id", "unique email", " city,changed"]));
      const parents = (await readForeignKeys(database, people)).map(
        ({ parent, unchecked }) => unchecked || parent.name,
      );
      expect(new Set(parents)).toEqual(new Set(from === "sqlite" ? ["people"] : ["people", "teams"]));
    });

    await source(nextDay);
    const second = await run(settings);
    expect(second.counts, second.log).toEqual({
      people: ["Cursor", 5, 1, 2, 1, 0, 5],
      teams: ["Compared", 2, 0, 1, 0, 0, 2],
      [LINES]: ["Compared", 3, 1, 1, 1, 0, 3],
      events: ["Compared", 4, 1, 0, 1, 0, 4],
    });
    await expectSameRows();
    const idle = await run({ ...settings, compareAll: true });
    expect(Object.values(idle.counts).map((counts) => counts.slice(2, -1).join(""))).toEqual(Array(4).fill("0000"));

    const added = await target(
      "INSERT INTO people (email) VALUES ('new')",
      "SELECT id, vip, city FROM people WHERE email = 'new'",
    );
    expect(added).toEqual([[13, false, "O'Porto"]]);
    if (to !== "mysql") await expect(target("INSERT INTO people (email) VALUES (NULL)")).rejects.toThrow(/null/i);
  });
});
