// The "replicate" entry, beyond what every direction is tested for.
import { describe, expect, test } from "vitest";
import { onDatabases } from "../../testing/databases.ts";
import { replicationPair } from "../../testing/replication.ts";
import { canStart } from "../../testing/servers.mjs";

const ITEMS = `CREATE TABLE items (id int PRIMARY KEY, code varchar(5) UNIQUE, version int);
  INSERT INTO items VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3)`;

const numbers = (count: number, row: (id: number) => string) =>
  Array.from({ length: count }, (_, at) => `(${row(at + 1)})`).join();

onDatabases(
  (type) => {
    test("deleted rows are marked, and lose their mark when they come back", async () => {
      const { source, target, run } = await replicationPair("sqlite", type);
      const settings = { deletes: "mark", deletedColumn: "gone", tables: [{ name: "items", cursor: "version" }] };
      const marks = () => target("SELECT id, code, CASE WHEN gone IS NULL THEN 0 ELSE 1 END FROM items ORDER BY id");
      await source(ITEMS);
      expect((await run(settings)).notes).toContain("Not carried: the uniqueness of (code), as deleted rows stay");
      await source("DELETE FROM items WHERE id = 2; INSERT INTO items VALUES (4, 'b', 4)");
      expect((await run(settings)).counts.items).toEqual(["Cursor", 3, 1, 0, 1, 0, 3]);
      expect((await marks()).join(" ")).toBe("1,a,0 2,b,1 3,c,0 4,b,0");
      await source("INSERT INTO items VALUES (2, 'x', 5)");
      expect((await run(settings)).counts.items).toEqual(["Cursor", 4, 0, 1, 0, 0, 4]);
      expect((await marks()).join(" ")).toBe("1,a,0 2,x,0 3,c,0 4,b,0");
    });

    test("a column that is new, wider or no longer required is followed, and one that is lost fails the run", async () => {
      const { source, target, run } = await replicationPair("sqlite", type);
      const settings = { tables: [{ name: "items", cursor: "version" }] };
      await source(ITEMS, "ALTER TABLE items ADD price decimal(4,2)");
      await run(settings);
      await source(
        "ALTER TABLE items ADD note text DEFAULT 'n'; UPDATE items SET code = 'longer', price = 123.456 WHERE id = 1",
      );
      expect((await run({ ...settings, alterTable: false })).error).toContain("The column note is missing in items");
      expect((await run(settings)).counts.items).toEqual(["Compared", 3, 0, 3, 0, 0, 3]);
      expect(await target("SELECT code, price, note FROM items WHERE id = 1")).toEqual([["longer", "123.456", "n"]]);
      await source("ALTER TABLE items DROP note; INSERT INTO items VALUES (4, 'd', 4, 1)");
      expect((await run(settings)).error).toContain("The source of items has lost note");
      expect((await run({ ...settings, missingFields: "allow" })).notes).toContain("has lost note");
      expect((await target("SELECT note FROM items ORDER BY id")).flat()).toEqual(["n", "n", "n", null]);
    });

    test("a first copy that is stopped goes on from its ranges, and catches up with the source", async () => {
      const { source, target, run } = await replicationPair("sqlite", type);
      const settings = { tables: [{ name: "big", cursor: "at" }], rangeRows: 10, atOnce: 1, lookBackMinutes: 0 };
      await source(`CREATE TABLE big (id int PRIMARY KEY, day date, at datetime NOT NULL);
        INSERT INTO big VALUES ${numbers(50, (id) => `${id}, ${id === 35 ? "'never'" : "NULL"}, '2024-01-01 00:00:${id + 9}'`)}`);
      expect((await run({ ...settings, badRows: "fail" })).error).toMatch(
        /^A row of big cannot be copied: day "never"/,
      );
      expect(await target("SELECT count(*) FROM big")).toEqual([[30]]);
      await source(`UPDATE big SET day = '2024-02-29', at = '2024-01-02 00:00:00' WHERE id IN (3, 35);
        DELETE FROM big WHERE id = 14`);
      expect((await run(settings)).counts.big).toEqual(["First copy, resumed", 49, 20, 1, 1, 0, 49]);
      expect(await target("SELECT * FROM big ORDER BY id")).toEqual(await source("SELECT * FROM big ORDER BY id"));
    });

    test("a row that is set aside is tried again by each run, and its children are copied", async () => {
      const { source, target, run } = await replicationPair("sqlite", type);
      const settings = { tables: [{ name: "*", cursor: "version" }] };
      await source(`CREATE TABLE parents (id int PRIMARY KEY, day date, version int);
        CREATE TABLE children (id int PRIMARY KEY, parent int REFERENCES parents);
        INSERT INTO parents VALUES (1, '2024-01-01', 1), (2, NULL, 2); INSERT INTO children VALUES (1, 1)`);
      await run(settings);
      await source(`INSERT INTO parents VALUES (3, 'soon', 3); UPDATE parents SET day = 'bad', version = 4 WHERE id = 1;
        DELETE FROM parents WHERE id = 2; INSERT INTO children VALUES (2, 3)`);
      const second = await run(settings);
      expect([second.rejected, second.counts.parents]).toEqual([2, ["Cursor", 2, 0, 0, 1, 2, 1]]);
      expect(second.counts.children).toEqual(["Compared", 2, 1, 0, 0, 0, 2]);
      expect(second.notes).toContain("still has an earlier version of 1 of the rows");
      expect(second.notes.includes("so that is not validated")).toBe(type === "postgres");
      await source("UPDATE parents SET day = '2025-01-01'");
      expect((await run(settings)).notes).toBe("children: It has no column version, so its rows are compared.");
      expect((await target("SELECT day FROM parents")).flat()).toEqual(["2025-01-01", "2025-01-01"]);
    });

    test("two runs at once take turns", async () => {
      const { source, target, run } = await replicationPair("sqlite", type);
      await source(`CREATE TABLE log (n int); INSERT INTO log VALUES ${numbers(500, String)}`);
      const both = await Promise.all(["one", "two"].map((name) => run({}, { name })));
      expect(both.map(({ counts, error }) => String(error ?? counts.log[0])).toSorted()).toEqual([
        "Compared",
        "First copy",
      ]);
      expect(await target("SELECT count(*) FROM log")).toEqual([[500]]);
    });
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases(
  (type) => {
    test("rows that change during a copy are left for the next run, as is a transaction that commits late", async () => {
      const { source, target, run, connected } = await replicationPair(type, "sqlite");
      const settings = { tables: [{ name: "a", cursor: "version" }, { name: "b" }], rangeRows: 1 };
      await source(`CREATE TABLE a (id int PRIMARY KEY, version int); CREATE TABLE b (id int PRIMARY KEY);
        INSERT INTO a VALUES (1, 1), (2, 2), (3, 9); INSERT INTO b VALUES (1), (2)`);
      await connected("shop", async (late) => {
        await late.begin();
        await late.execute("UPDATE a SET version = 3 WHERE id = 2");
        await target("CREATE TABLE other (n int)");
        // The run makes its tables after its snapshot has begun, and waits here for the file to do so.
        await connected("warehouse", async (holder) => {
          await holder.begin();
          const lines: string[] = [];
          const running = run(settings, { logLevel: "detailed", onLog: (line) => lines.push(JSON.stringify(line)) });
          await expect.poll(() => lines.join(), { timeout: 20_000 }).toContain("Took a snapshot");
          await late.commit();
          await source("DELETE FROM b WHERE id = 1; INSERT INTO a VALUES (4, 10)");
          await holder.commit();
          expect((await running).status).toBe("success");
        });
      });
      expect((await target("SELECT id, version FROM a UNION ALL SELECT id, 0 FROM b")).join(" ")).toBe(
        "1,1 2,2 3,9 1,0 2,0",
      );
      await run(settings);
      expect((await target("SELECT id, version FROM a UNION ALL SELECT id, 0 FROM b")).join(" ")).toBe(
        "1,1 2,3 3,9 4,10 2,0",
      );
    });

    test("keys that grow to 64 bits, and rules that are lifted, are followed", async () => {
      const { source, target, run } = await replicationPair(type, type);
      const isMysql = type === "mysql";
      await source(`CREATE TABLE a (id ${isMysql ? "int AUTO_INCREMENT" : "serial"} PRIMARY KEY);
        CREATE TABLE b (a int, n int NOT NULL, CONSTRAINT one UNIQUE (a), CONSTRAINT link FOREIGN KEY (a) REFERENCES a (id))`);
      await run();
      await source(
        "ALTER TABLE b DROP CONSTRAINT link; ALTER TABLE b DROP CONSTRAINT one",
        isMysql
          ? "ALTER TABLE a MODIFY id bigint AUTO_INCREMENT; ALTER TABLE b MODIFY a bigint, MODIFY n int"
          : "ALTER TABLE a ALTER id TYPE bigint; ALTER TABLE b ALTER a TYPE bigint, ALTER n DROP NOT NULL",
        "ALTER TABLE b ADD FOREIGN KEY (a) REFERENCES a (id)",
        "INSERT INTO a VALUES (5000000000); INSERT INTO b VALUES (5000000000, NULL), (5000000000, 1)",
      );
      const { counts, notes, log } = await run();
      expect([counts.b, notes], log).toEqual([["Compared", 2, 2, 0, 0, 0, 2], ""]);
      expect(await target(`INSERT INTO a VALUES (${isMysql ? "NULL" : "DEFAULT"})`, "SELECT max(id) FROM a")).toEqual([
        [5000000001],
      ]);
      await expect(target("INSERT INTO b VALUES (7, 7)")).rejects.toThrow(/foreign key/i);
    });

    test("tables go into another schema of their own database, but never onto themselves", async () => {
      const { source, run } = await replicationPair(type, "sqlite");
      const schema = `staging_${process.pid}`;
      await source(ITEMS);
      expect((await run({ to: "shop" })).error).toContain("The table items would be copied onto itself");
      expect((await run({ to: "shop", schema })).status).toBe("success");
      expect(await source(`SELECT count(*) FROM ${schema}.items`)).toEqual([[3]]);
      await source(type === "mysql" ? `DROP DATABASE ${schema}` : `DROP SCHEMA ${schema} CASCADE`);
    });
  },
  ["postgres", "mysql"],
);

describe.runIf(canStart("mysql") && canStart("postgres"))("between MySQL and PostgreSQL", () => {
  test("a key whose index was built by a run that was then killed becomes the primary key", async () => {
    const { source, target, run } = await replicationPair("mysql", "postgres");
    await source(ITEMS, "CREATE INDEX one ON items (version)", "CREATE INDEX other ON items (code)");
    const indexes = `SELECT indexrelid::regclass::text, indisunique, indisprimary FROM pg_index
      WHERE indrelid = 'items'::regclass ORDER BY 2, 3`;
    await run();
    const made = await target(indexes);
    expect(made.map((index) => index.slice(1).join())).toEqual(["false,false", "true,false", "true,true"]);
    const key = String(made[2][0]);
    await target(`ALTER TABLE items DROP CONSTRAINT ${key}`, `CREATE UNIQUE INDEX ${key} ON items (id)`);
    expect([(await run()).error, await target(indexes)]).toEqual([undefined, made]);
  });

  test("MySQL's own kinds of value arrive whole, or are set aside", async () => {
    const { source, target, run } = await replicationPair("mysql", "postgres");
    await source(`CREATE TABLE odd (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, n int unsigned, flag tinyint(1), kind enum('a','b') DEFAULT 'b',
        tags set('x','y'), doc json, t time(3), y year, bits bit(9), f float, day date DEFAULT '0000-00-00', code char(3), twice bigint AS (n * 2),
        FULLTEXT words (code));
      INSERT INTO odd VALUES (18446744073709551615, 4294967295, 2, 'a', 'x,y', '{"a": 1.50}', '10:00:00.5', 2024, 257, 1.1, '2024-02-29', 'é', DEFAULT),
        (1, 0, 1, NULL, '', NULL, NULL, NULL, NULL, NULL, '0000-00-00', '', DEFAULT)`);
    const first = await run({ rangeRows: 1 });
    expect([first.rejected, first.counts.odd], first.log).toEqual([1, ["First copy", 2, 1, 0, 0, 1, 1]]);
    expect(first.notes).toBe(
      "odd: Not carried: the numbering of id; the default of day, '0000-00-00'; the formula of twice, whose values are copied; the index words.",
    );
    expect(await target("SELECT odd::text FROM odd")).toEqual([
      ['(18446744073709551615,4294967295,2,a,"x,y","{""a"": 1.50}",10:00:00.5,2024,257,1.1,2024-02-29,é,8589934590)'],
    ]);
    await source("ALTER TABLE odd MODIFY kind enum('a','b','c'); UPDATE odd SET kind = 'c', day = NULL WHERE id = 1");
    expect((await run()).counts.odd).toEqual(["Compared", 2, 1, 0, 0, 0, 2]);
  });

  test("zero dates that are read as null go into columns that allow it", async () => {
    const { source, target, run } = await replicationPair("mysql", "postgres", { zeroDatesAreNull: true });
    await source("CREATE TABLE days (day date NOT NULL); INSERT INTO days VALUES ('0000-00-00')");
    await run();
    expect(await target("SELECT * FROM days")).toEqual([[null]]);
  });

  test("PostgreSQL's own arrive whole, and keys that differ in case or spaces stay apart", async () => {
    const { source, target, run } = await replicationPair("postgres", "mysql");
    await source(`CREATE TYPE mood AS ENUM ('ok', 'sad');
      CREATE TABLE odd (name text PRIMARY KEY, u uuid UNIQUE, doc jsonb, list int[], m mood, t time, at timestamptz, n numeric, words text UNIQUE, c char(3));
      CREATE TABLE parts (id int) PARTITION BY RANGE (id); CREATE TABLE parts_1 PARTITION OF parts DEFAULT;
      INSERT INTO odd VALUES ('a', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b":[1]}', '{1,NULL}', 'sad', '10:00', '2024-10-27 01:30Z', 1.123456789, 'w', 'x');
      INSERT INTO odd (name) VALUES ('A'), ('a '), ('á'), (repeat('x', 300))`);
    const first = await run();
    expect(first.counts, first.log).toEqual({
      odd: ["First copy", 5, 5, 0, 0, 0, 5],
      parts: ["First copy", 0, 0, 0, 0, 0, 0],
    });
    expect((await target("SELECT * FROM odd WHERE name = 'a'")).join()).toBe(
      'a,a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,{"b": [1]},[1,null],sad,10:00:00.000000,2024-10-27T01:30:00Z,1.123456789,w,x  ',
    );
    await source("DELETE FROM odd WHERE name = 'A'");
    expect((await run()).counts.odd).toEqual(["Compared", 4, 0, 0, 1, 0, 4]);
  });
});

describe("settings", () => {
  test("deleted rows are kept, with or without a key", async () => {
    const { source, target, run } = await replicationPair("sqlite", "sqlite");
    await source(ITEMS, "CREATE TABLE log (n int); INSERT INTO log VALUES (1), (2)");
    await run();
    await source(
      "DELETE FROM items WHERE id = 1; INSERT INTO items VALUES (4, 'a', 4); UPDATE log SET n = 3 WHERE n = 1",
    );
    expect((await run({ deletes: "keep" })).counts).toEqual({
      items: ["Compared", 3, 1, 0, 1, 0, 4],
      log: ["Compared", 2, 1, 0, 1, 0, 3],
    });
    expect((await target("SELECT code FROM items ORDER BY id")).flat()).toEqual(["a", "b", "c", "a"]);
    expect((await run({ deletes: "mark" })).error).toContain("The table log has no key");
  });

  test("a table with other rows is left alone, unless it may be taken over", async () => {
    const { source, target, run } = await replicationPair("sqlite", "sqlite");
    await source(ITEMS, "CREATE TABLE more (id int PRIMARY KEY, code text, version int)");
    await target("CREATE TABLE items (id int, code text, version int); INSERT INTO items VALUES (8, 'mine', 1)");
    expect((await run()).error).toContain("has rows that Replicate did not write");
    expect((await target("SELECT name FROM sqlite_schema")).flat()).toEqual(["items"]);
    expect((await run({ takeOver: true, except: ["m*"] })).counts).toEqual({ items: ["Compared", 3, 3, 0, 1, 0, 3] });
    expect((await run({ tables: [{ name: "more", as: "items" }] })).error).toContain(
      "is a copy of main.items at shop.sqlite",
    );
  });

  test("a view is copied by the key that it is given, and rows that repeat or lack it are set aside", async () => {
    const { source, run } = await replicationPair("sqlite", "sqlite");
    await source(
      ITEMS,
      "INSERT INTO items VALUES (4, 'd', 3), (5, 'e', NULL); CREATE VIEW versions AS SELECT version, code FROM items",
    );
    const tables = [{ name: "versions", key: ["version"], as: "v" }];
    expect((await run({ tables })).counts.versions).toEqual(["First copy", 5, 3, 0, 0, 2, 3]);
    expect((await run({ tables })).counts.versions).toEqual(["Compared", 5, 0, 0, 0, 2, 3]);
  });

  test("large tables with a text key, or with none, are compared in parts", async () => {
    const { source, target, run } = await replicationPair("sqlite", "sqlite");
    await source(`CREATE TABLE named (name text PRIMARY KEY, n int); CREATE TABLE bag (n int);
      INSERT INTO named VALUES ${numbers(300, (id) => `'k${id}', ${id}`)}; INSERT INTO bag SELECT n % 100 FROM named`);
    await run();
    await source(`DELETE FROM named WHERE n % 10 = 0; UPDATE named SET n = NULL WHERE n % 10 = 1;
      UPDATE named SET name = upper(name) WHERE n % 100 = 2; INSERT INTO bag VALUES (7), (7), (NULL)`);
    expect((await run({ rangeRows: 20 })).counts).toEqual({
      named: ["Compared", 270, 3, 30, 33, 0, 270],
      bag: ["Compared", 303, 3, 0, 0, 0, 303],
    });
    for (const query of ["SELECT * FROM named ORDER BY 1", "SELECT * FROM bag ORDER BY 1"])
      expect(await target(query)).toEqual(await source(query));
  });

  test("a change is found as far back as the cursor looks, and beyond that by comparing all rows", async () => {
    const { source, target, run } = await replicationPair("sqlite", "sqlite");
    const settings = { tables: [{ name: "t", cursor: "at" }], lookBackMinutes: 10 * 24 * 60 };
    await source(`CREATE TABLE t (id int PRIMARY KEY, at datetime, n int);
      INSERT INTO t VALUES (1, '2024-01-01', 0), (2, '2024-01-25', 0), (3, '2024-01-31', 0), (4, NULL, 0)`);
    await run(settings);
    await source("UPDATE t SET n = 1");
    await run(settings);
    expect((await target("SELECT n FROM t ORDER BY id")).flat()).toEqual([0, 1, 1, 1]);
    expect((await run({ ...settings, compareAll: true })).counts.t).toEqual(["Compared", 4, 0, 1, 0, 0, 4]);
  });

  test("rows that a foreign key has changed are found, although their cursor has not moved", async () => {
    const { source, target, run } = await replicationPair("sqlite", "sqlite");
    const settings = { tables: [{ name: "staff", cursor: "at" }] };
    await source(`CREATE TABLE staff (id int PRIMARY KEY, boss int REFERENCES staff ON DELETE SET NULL, at datetime);
      INSERT INTO staff VALUES (1, NULL, '2020-01-01'), (2, 1, '2020-01-01'), (3, 2, '2024-01-01')`);
    await run(settings);
    expect((await run(settings)).counts.staff[0]).toBe("Cursor");
    await source("PRAGMA foreign_keys = ON; DELETE FROM staff WHERE id = 1");
    expect((await run(settings)).counts.staff).toEqual(["Cursor", 2, 0, 1, 1, 0, 2]);
    expect((await target("SELECT boss FROM staff ORDER BY id")).flat()).toEqual([null, 2]);
  });

  test("a row that comes with an old cursor does not hide one that goes", async () => {
    const { source, target, run } = await replicationPair("sqlite", "sqlite");
    const settings = { tables: [{ name: "t", cursor: "at" }] };
    await source(
      "CREATE TABLE t (id int PRIMARY KEY, at datetime); INSERT INTO t VALUES (1, '2020-01-01'), (2, '2024-01-01')",
    );
    await run(settings);
    await source("UPDATE t SET id = 3 WHERE id = 1");
    expect((await run(settings)).counts.t).toEqual(["Cursor", 2, 1, 0, 1, 0, 2]);
    expect((await target("SELECT id FROM t")).flat()).toEqual([2, 3]);
  });

  test("counts that do not agree fail the run, and undo its changes", async () => {
    const { source, target, run } = await replicationPair("sqlite", "sqlite");
    await source(ITEMS);
    await run();
    await target("CREATE TRIGGER lose AFTER INSERT ON items BEGIN DELETE FROM items WHERE id = 1; END");
    await source("INSERT INTO items VALUES (4, 'd', 4)");
    expect((await run()).error).toContain("The table items has 3 rows, where its source calls for 4");
    expect((await target("SELECT id FROM items ORDER BY id")).flat()).toEqual([1, 2, 3]);
  });

  test.for([
    [{ tables: [{ name: "nothing" }] }, 'There is no table nothing in "shop"'],
    [{ tables: [{ name: "x*" }] }, 'No table of "shop" matches x*'],
    [{ tables: [{ name: "items", cursor: "when" }] }, 'has no column "when"'],
    [{ tables: [{ name: "items" }, { name: "ITEMS" }] }, "is listed twice"],
    [{ tables: [{ name: "*", as: "x" }] }, "The tables of a pattern keep their names"],
    [{ schema: "staging" }, "has no schemas"],
    [{ to: "shop" }, "are one file"],
  ] as const)("%j is refused", async ([settings, message]) => {
    const { source, run } = await replicationPair("sqlite", "sqlite");
    await source(ITEMS);
    expect((await run(settings)).error).toContain(message);
  });
});
