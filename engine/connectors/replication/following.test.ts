// What later runs of Replicate follow, although no cursor shows it.
import { describe, expect, test } from "vitest";
import { replicationPair } from "../../testing/replication.ts";
import { canStart } from "../../testing/servers.mjs";

const startable = (...pairs: string[][]) =>
  pairs.filter((pair) => pair.every((type) => type === "sqlite" || canStart(type)));

describe.each(startable(["mysql", "postgres"], ["postgres", "sqlite"], ["sqlite", "mysql"]))(
  "from %s to %s",
  (from, to) => {
    test("a foreign key's changes arrive, whatever has happened to a parent that is not even copied", async () => {
      const { source, target, run } = await replicationPair(from, to);
      const deletes = { postgres: "remove", sqlite: "keep", mysql: "mark" }[to];
      const settings = { tables: [{ name: "by_*", cursor: "at" }], deletes, rangeRows: 3 };
      const onDelete = from === "mysql" ? "SET NULL" : "SET DEFAULT";
      const old = "at date NOT NULL DEFAULT '2020-01-01'";
      await source(`CREATE TABLE parents (id int PRIMARY KEY, code varchar(9) UNIQUE);
        CREATE TABLE by_id (id int PRIMARY KEY, parent int, ${old},
          FOREIGN KEY (parent) REFERENCES parents (id) ON DELETE ${onDelete} ON UPDATE CASCADE);
        CREATE TABLE by_code (id int PRIMARY KEY, parent varchar(9), ${old},
          FOREIGN KEY (parent) REFERENCES parents (code) ON UPDATE CASCADE);
        CREATE TABLE by_key (id int, parent int, ${old}, PRIMARY KEY (id, parent),
          FOREIGN KEY (parent) REFERENCES parents (id) ON UPDATE CASCADE);
        INSERT INTO parents VALUES (1, 'a'), (2, 'b'), (0, 'c');
        INSERT INTO by_id (id, parent) VALUES (1, 1), (2, 2), (3, 2), (4, 1), (-5, 0), (-6, NULL);
        INSERT INTO by_code (id, parent) VALUES (1, 'a'), (2, 'b'); INSERT INTO by_key (id, parent) VALUES (1, 1);
        INSERT INTO by_id VALUES (2147483647, NULL, '2024-01-01'); INSERT INTO by_code VALUES (9, NULL, '2024-01-01');
        INSERT INTO by_key VALUES (9, 1, '2024-01-01')`);
      await run(settings);
      async function after(change: string, table: string) {
        await source(...(from === "sqlite" ? ["PRAGMA foreign_keys = ON"] : []), change);
        const { status, log } = await run(settings);
        expect(status, log).toBe("success");
        return (await target(`SELECT parent FROM ${table} WHERE id < 9 ORDER BY id`)).flat();
      }
      const swap = [
        [1, 7],
        [2, 1],
        [7, 2],
      ].map(([was, now]) => `UPDATE parents SET id = ${now} WHERE id = ${was}`);
      expect(await after(swap.join(";"), "by_id")).toEqual([null, 0, 2, 1, 1, 2]);
      expect(await target("SELECT count(*) FROM by_key WHERE parent = 2")).toEqual([[2]]);
      expect(await after("UPDATE parents SET code = 'A' WHERE code = 'a'", "by_code")).toEqual(["A", "b"]);
      const replace = "DELETE FROM parents WHERE id = 0; INSERT INTO parents VALUES (0, 'c')";
      const left = await after(`${replace}; DELETE FROM by_id WHERE id = -6`, "by_id");
      expect(left.slice(-5)).toEqual([null, 2, 1, 1, 2]);

      // While the totals agree, no other column is read.
      await target(
        "UPDATE by_code SET at = '2000-01-01' WHERE id = 1; UPDATE by_id SET at = '2000-01-01' WHERE id = 1",
      );
      const { counts } = await run(settings);
      expect([counts.by_code[3], counts.by_id[3]]).toEqual([0, deletes === "keep" ? 1 : 0]);
    });
  },
);

describe.each(startable(["mysql", "postgres"], ["postgres", "mysql"], ["mysql", "mysql"]))(
  "from %s to %s",
  (from, to) => {
    test("columns that become plain text, and new defaults and NOT NULL, are followed", async () => {
      const { source, target, run } = await replicationPair(from, to);
      const isMysql = from === "mysql";
      await source(
        ...(isMysql ? [] : ["CREATE TYPE kind AS ENUM ('a', 'b')"]),
        `CREATE TABLE t (id int PRIMARY KEY, kind ${isMysql ? "enum('a','b')" : "kind"}, clock time, n int);
      CREATE INDEX kinds ON t (kind); INSERT INTO t VALUES (1, 'a', NULL, 1)`,
      );
      await run();
      await source(
        isMysql
          ? "ALTER TABLE t MODIFY kind varchar(10), MODIFY clock text"
          : "ALTER TABLE t ALTER kind TYPE varchar(10), ALTER clock TYPE text",
        "ALTER TABLE t ADD z int NOT NULL DEFAULT 3, ALTER n SET DEFAULT 8",
        "INSERT INTO t VALUES (2, 'free', 'noon', 2, 2)",
      );
      const { counts, notes, log } = await run();
      expect([counts.t, notes], log).toEqual([["Compared", 2, 1, 1, 0, 0, 2], ""]);
      const rows = await target("INSERT INTO t (id) VALUES (3)", "SELECT * FROM t ORDER BY id");
      expect(rows.join(" ")).toBe("1,a,,1,3 2,free,noon,2,2 3,,,8,3");
      await expect(target("INSERT INTO t (id, z) VALUES (4, NULL)")).rejects.toThrow(/null/i);
    });
  },
);

test.runIf(canStart("postgres") && canStart("mysql")).for(["text", "varchar(2000)"])(
  "a key of %s grows as far as MySQL's index allows, and longer ones are set aside",
  async (type) => {
    const { source, run } = await replicationPair("postgres", "mysql");
    const keys = (...lengths: number[]) => lengths.map((length) => `(repeat('x', ${length}))`).join();
    await source(`CREATE TABLE a (k ${type} PRIMARY KEY); INSERT INTO a VALUES ${keys(1)};
      CREATE TABLE b (k text REFERENCES a); INSERT INTO b SELECT k FROM a;
      CREATE TABLE c (n int, k ${type}, PRIMARY KEY (n, k)); INSERT INTO c VALUES (1, repeat('x', 700)), (1, repeat('x', 800))`);
    const first = await run();
    expect(first.counts.c, first.log).toEqual(["First copy", 2, 1, 0, 0, 1, 1]);
    await source(`INSERT INTO a VALUES ${keys(500, 768, 800)}; INSERT INTO b VALUES ${keys(500)}`);
    const { counts, notes, log } = await run();
    expect([counts.a, counts.b, notes], log).toEqual([
      ["Compared", 4, 2, 0, 0, 1, 3],
      ["Compared", 2, 1, 0, 0, 0, 2],
      "",
    ]);
  },
);
