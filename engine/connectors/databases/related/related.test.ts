import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { batchFromJson } from "../../../data/json.ts";
import { retryRows } from "../../../runtime/debugging/retry.ts";
import { withoutHistory } from "../../../runtime/planning/rejections.ts";
import { pressAction } from "../../../testing/actions.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { flowOf } from "../../../testing/test-steps.ts";
import { Database } from "../connections/database.ts";
import { IdLog } from "./id-log.ts";
import { listPaths, pathForField } from "./paths.ts";
import { Relations } from "../connections/relations.ts";

const ids = {
  sqlite: "INTEGER PRIMARY KEY",
  postgres: "int GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
  mysql: "int AUTO_INCREMENT PRIMARY KEY",
};

const schema = {
  country: "id ID, code varchar(2)",
  town: "id ID, name varchar(20), note varchar(20), country_id int, FOREIGN KEY (country_id) REFERENCES $country (id)",
  address: "id ID, street varchar(20)",
  customer: `id ID, name varchar(8) NOT NULL, town_id int, boss_id int, address_id int, FOREIGN KEY (town_id) REFERENCES $town (id),
    FOREIGN KEY (boss_id) REFERENCES $customer (id), FOREIGN KEY (address_id) REFERENCES $address (id)`,
  contacts: `id ID, customer_id int NOT NULL, kind varchar(9), phone varchar(9) CHECK (phone <> 'bad'),
    FOREIGN KEY (customer_id) REFERENCES $customer (id)`,
  gifts: `giver int, taker int, PRIMARY KEY (giver, taker), FOREIGN KEY (giver) REFERENCES $customer (id),
    FOREIGN KEY (taker) REFERENCES $customer (id)`,
};

/** In SQL and paths, `$customer` is this test's own table of that name. */
async function application(type: string) {
  const db = await testDatabase(type);
  const own = (text: string) => text.replaceAll("$", `${db.table}_`);
  const plain = (text: string) => text.replaceAll(`${db.table}_`, "");
  const sql = (...statements: string[]) => db.sql(...statements.map(own));
  const tables = Object.keys(schema);
  onTestFinished(() => sql(...[...tables.toReversed(), "log"].map((name) => `DROP TABLE IF EXISTS $${name}`)));
  await sql(...tables.map((name) => `CREATE TABLE $${name} (${schema[name].replace("ID", ids[type])})`));

  /** Each row is its legacy id, and then a value for each path. */
  async function load(paths, rows, { table = "$customer", ...more } = {}, options = {}) {
    const given = paths.map((each) => (typeof each === "string" ? { path: each } : each));
    const mapped = given.filter(({ value }) => !value);
    const fields = Object.fromEntries(["old", ...mapped.map((_, at) => `f${at + 1}`)].map((name) => [name, "text"]));
    const settings = {
      table: own(table),
      legacyId: "old",
      logTable: own("$log"),
      paths: given.map((each) => ({
        ...each,
        path: own(`${table}.${each.path}`),
        ...(!each.value && { field: `f${mapped.indexOf(each) + 1}` }),
      })),
    };
    const run = await db.step(
      "load-related-records",
      { ...settings, ...more },
      { input: { fields, rows }, ...options },
    );
    return { ...run, rejected: run.rejected.map(plain), message: run.error && plain(run.error.message) };
  }
  const lines = async (query: string) => (await sql(query)).map((row) => row.map(String).join(" "));
  const counts = async (...names: string[]) =>
    (await sql(`SELECT ${names.map((name) => `(SELECT count(*) FROM $${name})`).join()}`))[0];
  return { db, own, plain, sql, load, lines, counts };
}

const phones = ["name", "$contacts[0].phone", { path: "$contacts[0].kind", value: "home" }, "$contacts[1].phone"];
const town = { path: "town.name", lookup: "create" };
const CONTACTS = "SELECT name, kind, phone FROM $customer c JOIN $contacts ON customer_id = c.id ORDER BY phone";

onDatabases(
  (type) => {
    test("an id that an earlier run logged in another spelling fails, unless it is a different id", async () => {
      const { load, counts } = await application(type);
      const named = (...olds: string[]) => olds.map((old) => [old, "Ana"]);
      expect((await load(["name"], named("00007", "12", "K1", "K2", "x", "X"))).rejected).toEqual([]);
      const again = named("7", "012", "12.0", "k1", "K2 ", "X", "70", "K01");
      const { rejected } = await load(["name"], again);
      expect(rejected.map((text) => /the log has "(.*?)"/.exec(text)?.[1])).toEqual(["00007", "12", "12", "K1", "K2"]);
      expect(await counts("customer")).toEqual([8]);
      expect((await load(["name"], named("7"), { source: "other" })).rejected).toEqual([]);
      expect((await load(["name"], again, { similarIds: "differ" })).rejected).toEqual([]);
      expect(await counts("customer")).toEqual([14]);
    });

    test("a row goes in whole or not at all, and a rerun loads only what is missing", async () => {
      const { load, lines, counts } = await application(type);
      const paths = [...phones, town, "address[0].street"];
      const rows = [
        ["1", "Ana", "101", "102", "Faro", "High St"],
        ["2", "Bo", "201", "bad", "Beja", "Low St"],
        ["3", "Cy", null, "302", "Faro", null],
        ["1", "Again", null, null, null, null],
        [null, "Nobody", null, null, null, null],
      ];
      const first = await load(paths, rows, { keyField: "id" });
      expect(first.rejected).toEqual([
        expect.stringMatching(/fails a check.*customer.contacts\[1\]/),
        'old "1" is the legacy id of an earlier row',
        "old is empty, so the row has no legacy id",
      ]);
      expect(await lines(CONTACTS)).toEqual(["Ana home 101", "Ana null 102", "Cy null 302"]);
      expect(await counts("customer", "town", "address", "log")).toEqual([2, 1, 1, 2]);
      const second = await load(paths, rows.with(1, rows[1].with(3, "202")), { keyField: "id" });
      expect([second.rejected.length, second.counts.output, second.log]).toEqual([
        2,
        5,
        expect.stringContaining("Skipped 2 rows"),
      ]);
      const logged = "SELECT legacy_id, name, id FROM $log JOIN $customer ON new_id = concat(id, '') ORDER BY 1";
      expect(await lines(logged)).toEqual(second.rows.map((row) => `${row[0]} ${row[1]} ${row.at(-1)}`));
      expect(
        await lines(
          "SELECT c.name, t.name, street FROM $customer c JOIN $town t ON town_id = t.id JOIN $address a ON address_id = a.id ORDER BY 1",
        ),
      ).toEqual(["Ana Faro High St", "Bo Beja Low St"]);
    });

    test("a retried row fails again while its legacy id is that of a loaded row", async () => {
      const { db, own, load, lines } = await application(type);
      await load(
        ["name"],
        [
          ["1", "Ana"],
          ["1", "Bo"],
        ],
      );
      const fields = ["old", "name"].map((name) => ({ name, type: "text" }));
      const paths = [{ field: "name", path: own("$customer.name") }];
      const settings = {
        connection: "db",
        table: own("$customer"),
        legacyId: "old",
        logTable: own("$log"),
        paths,
        keyField: "id",
      };
      const steps = {
        In: { type: "text-file-input", settings: { file: "in.csv", fields } },
        Load: { type: "load-related-records", settings },
      };
      const rows = batchFromJson(
        [
          ["1", "Bo"],
          ["2", "Cy"],
        ],
        fields,
      );
      const variant = retryRows("Load", fields, [withoutHistory(rows)]);
      const run = await db.run(flowOf(steps, "In > Load > Out"), { files: { "in.csv": "old,name\n" }, variant });
      expect(run.rejected("Load")).toEqual(['old "1" is the legacy id of a row that is loaded already']);
      expect(run.rows("Out").map(([, name]) => name)).toEqual(["Cy"]);
      expect(await lines("SELECT name FROM $customer ORDER BY 1")).toEqual(["Ana", "Cy"]);
    });

    test("a failed run keeps the log and the rows in step", async () => {
      const { load, counts } = await application(type);
      const rows = ["1", "2", "3", "bad", "5"].map((phone, at) => [`C${at}`, "Ana", phone, null]);
      const stopping = { common: { onError: undefined } };
      expect((await load(phones, rows, { commitRows: 2 }, stopping)).status).toBe("failure");
      expect(await counts("customer", "contacts", "log")).toEqual([2, 2, 2]);
      await load(phones, rows.with(3, ["C3", "Ana", "4", null]), {}, stopping);
      expect(await counts("customer", "contacts", "log")).toEqual([5, 5, 5]);
    });

    test("later loads refer to earlier ones by legacy id or by value, and need exactly one match", async () => {
      const { load, lines, sql } = await application(type);
      await load(
        ["name"],
        [
          ["1", "Ana"],
          ["2", "Bo"],
          ["3", "Bo"],
          ["4", "Cy"],
        ],
      );
      await load(["name"], [["1", "Di"]], { source: "suppliers" });
      await sql("DELETE FROM $customer WHERE name = 'Cy'");
      const paths = ["giver.@legacy", "taker.name"];
      const gifts = [
        ["a", "2", "Ana"],
        ["b", "9", "Ana"],
        ["c", "1", "Bo"],
        ["d", "1", "Ed"],
        ["e", "4", "Ana"],
      ];
      for (let run = 0; run < 2; run++) {
        expect((await load(paths, gifts, { table: "$gifts" })).rejected).toEqual([
          'f1 "9" is not the legacy id of any record that is loaded into customer (for gifts.giver)',
          'f2 "Bo" matches several records of customer (for gifts.taker)',
          'f2 "Ed" matches no record of customer (for gifts.taker)',
          expect.stringMatching(/^f1 "4" was loaded into customer as \d+, which is no longer there/),
        ]);
      }
      await load([{ path: "giver.@legacy", source: "suppliers" }, paths[1]], [["f", "1", "Ana"]], { table: "$gifts" });
      expect(
        await lines(
          "SELECT a.name, b.name FROM $gifts JOIN $customer a ON a.id = giver JOIN $customer b ON b.id = taker ORDER BY 1",
        ),
      ).toEqual(["Bo Ana", "Di Ana"]);
    });

    test.for([1, 100])("a row can refer to the rows before it, in batches of %i", async (batchRows) => {
      const { load, lines } = await application(type);
      const rows = [
        ["1", "Ana", null],
        ["2", "Bo", "1"],
        ["3", "Cy", "5"],
        ["4", "Di", "2"],
        ["5", "Ed", "1"],
      ];
      const bosses = () =>
        lines("SELECT c.name, b.name FROM $customer c JOIN $customer b ON b.id = c.boss_id ORDER BY 1");
      const run = () => load(["name", "boss.@legacy"], rows, {}, { batchRows });
      expect([(await run()).rejected.length, await bosses()]).toEqual([1, ["Bo Ana", "Di Bo", "Ed Ana"]]);
      expect([(await run()).rejected, await bosses()]).toEqual([[], ["Bo Ana", "Cy Ed", "Di Bo", "Ed Ana"]]);
    });

    test("rows that refer to earlier ones are still written many at once", async () => {
      const { load, lines } = await application(type);
      const bossOf = (id: number) => (id % 7 === 6 ? id - 3 : id % 50 === 1 ? id + 1 : id % 21 === 0 ? id - 1 : -1);
      const rows = Array.from({ length: 200 }, (_, id) => [`${id}`, `${id}`, bossOf(id) < 0 ? null : `${bossOf(id)}`]);
      const inserts = vi.spyOn(IdLog.prototype, "write");
      onTestFinished(() => inserts.mockRestore());
      async function loaded(source: string, batchRows: number) {
        const named = rows.map(([id, name, boss]) => [id, source + name, boss]);
        const { rejected } = await load(["name", { path: "boss.@legacy", source }], named, { source }, { batchRows });
        const query = `SELECT c.name, b.name FROM $customer c LEFT JOIN $customer b ON b.id = c.boss_id WHERE c.name LIKE '${source}%'`;
        return [rejected.length, (await lines(query)).map((line) => line.replaceAll(source, "")).toSorted()];
      }
      const together = await loaded("a", 200);
      expect(inserts.mock.calls.length).toBeLessThan(5);
      // Four refer to later rows, and two more lead to one of those.
      expect(together[0]).toBe(6);
      if (type === "sqlite") expect(together).toEqual(await loaded("b", 1));
    });

    test("a legacy id whose record has gone does not pass to the record that gets its key", async () => {
      const { load, sql } = await application(type);
      await sql("CREATE TABLE $codes (code varchar(9) PRIMARY KEY)");
      onTestFinished(() => sql("DROP TABLE $codes"));
      const send = (source: string, id: string) => load(["code"], [[id, "K"]], { table: "$codes", source });
      await send("a", "1");
      for (const [source, id] of [
        ["b", "1"],
        ["b", "2"],
      ]) {
        await sql("DELETE FROM $codes");
        expect((await send(source, id)).rejected).toEqual([]);
      }
      for (const source of ["a", "b"])
        expect((await send(source, "1")).rejected).toEqual([expect.stringContaining("no longer there")]);
      expect((await send("b", "2")).log).toContain("Skipped 1 row");
    });

    test("a renamed table is not loaded again, and goes on once its log is mended", async () => {
      const { load, sql, counts, own } = await application(type);
      await sql("CREATE TABLE $vet (code varchar(9))");
      onTestFinished(() => sql("DROP TABLE $doctor"));
      const send = (table: string) => load(["code"], [["1", "K"]], { table });
      await send("$vet");
      await sql("ALTER TABLE $vet RENAME TO $doctor");
      const { error } = await send("$doctor");
      expect(await counts("doctor")).toEqual([1]);
      expect(error.message).toContain(own("$vet, which is gone or empty"));
      expect((await load(["name"], [["1", "Ana"]])).error).toBeUndefined();
      await sql(/UPDATE [^;]*/.exec(error.message)[0]);
      expect((await send("$doctor")).log).toContain("Skipped 1 row");
    });

    if (type !== "sqlite")
      test("another schema's log counts only if its records are here", async () => {
        const { load, sql, own } = await application(type);
        const other = own("$other");
        const log = `${other}.samovar_legacy_ids`;
        await sql("CREATE TABLE $vet (code varchar(9))", "INSERT INTO $vet VALUES ('A')", `CREATE SCHEMA ${other}`);
        onTestFinished(() => sql("DROP TABLE $vet", `DROP TABLE ${log}`, `DROP SCHEMA ${other}`));
        await sql(`CREATE TABLE ${log} (target_table text, new_id text)`, `INSERT INTO ${log} VALUES ('$vet', '1')`);
        expect((await load(["code"], [["1", "K"]], { table: "$vet" })).error).toBeUndefined();
      });

    test("a table that takes the name of a loaded one is not taken for it", async () => {
      const { load, sql, counts } = await application(type);
      const create = `CREATE TABLE $vet (id ${ids[type]}, name varchar(9), note varchar(9))`;
      onTestFinished(() => sql("DROP TABLE $vet", "DROP TABLE $doctor"));
      const rows = ["Ana", "Bo", "Cy"].map((name) => [name, name, `${name}!`]);
      const send = async (table: string) => (await load(["name", "note"], rows, { table })).message;
      await sql(create);
      await send("$vet");
      await sql("UPDATE $vet SET note = 'edited'");
      expect(await send("$vet")).toBeUndefined();
      await sql("ALTER TABLE $vet RENAME TO $doctor", create);
      expect(await send("$doctor")).toContain("vet, which is gone or empty");
      await sql("INSERT INTO $vet (name) VALUES ('X'), ('Y'), ('Z')");
      expect(await send("$doctor")).toContain("vet, which has other records now");
      expect(await send("$vet")).toContain("has other records under the logged keys");
      expect(await counts("doctor", "vet")).toEqual([3, 3]);
    });

    test("a lookup may go through another, and both can be created", async () => {
      const { load, lines } = await application(type);
      const paths = [
        "name",
        town,
        { path: "town.country.code", lookup: "create" },
        { path: "town.note", lookup: "fill" },
      ];
      const rows = [
        ["1", "Ana", "Faro", "PT", "x"],
        ["2", "Bo", "Faro", "SE", "y"],
        ["3", "Cy", "Faro", "PT", "z"],
        ["4", "Di", "Faro", null, null],
      ];
      expect((await load(paths, rows)).rejected).toEqual([]);
      const query =
        "SELECT c.name, code, note FROM $customer c JOIN $town t ON t.id = town_id LEFT JOIN $country n ON n.id = country_id ORDER BY 1";
      expect(await lines(query)).toEqual(["Ana PT x", "Bo SE y", "Cy PT x", "Di null null"]);
    });

    test.for([{}, { commitRows: 7 }])(
      "ranges load side by side, and create each lookup value once, with %j",
      async (more) => {
        const { load, counts } = await application(type);
        const range = (start: number) =>
          Array.from({ length: 40 }, (_, at) => [`${start + at}`, "Ana", "1", "2", `Town ${at}`]);
        const runs = await Promise.all([0, 40, 80].map((start) => load([...phones, town], range(start), more)));
        expect(runs.flatMap(({ message, rejected }) => message ?? rejected)).toEqual([]);
        expect(await counts("customer", "contacts", "town")).toEqual([120, 240, 40]);
      },
    );
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases(() => {
  test("a table has one log, whatever the connection's schema and whichever load refers to it", async () => {
    const { db, load, sql, own, lines } = await application("postgres");
    await sql(
      "CREATE SCHEMA $app",
      "CREATE TABLE $app.vet (id serial PRIMARY KEY, name text)",
      "CREATE TABLE $visit (vet_id int REFERENCES $app.vet)",
    );
    onTestFinished(() => sql("DROP SCHEMA $app CASCADE", "DROP TABLE IF EXISTS $visit, public.vet"));
    const vets = (table: string, schema?: string) =>
      db.step(
        "load-related-records",
        { table: own(table), legacyId: "no", logTable: own("$log"), paths: [{ field: "no", path: "vet.name" }] },
        { input: { fields: { no: "text" }, rows: [["A"]] }, connections: { db: { ...db.connections.db, schema } } },
      );
    await vets("$app.vet", own("$app"));
    expect((await vets("$app.vet")).log).toContain("Skipped 1 row");
    await load(["vet.@legacy"], [["1", "A"]], { table: "$visit" });
    expect(await lines("SELECT name FROM $visit JOIN $app.vet ON id = vet_id")).toEqual(["A"]);

    await sql("ALTER TABLE $app.vet SET SCHEMA public");
    const { message } = (await vets("vet")).error;
    await sql(...message.match(/(INSERT|DELETE) [^;]*/g).slice(0, 2));
    expect((await vets("vet")).log).toContain("Skipped 1 row");
  });

  test("a key that a default makes reaches the children, and a value is rounded only if asked", async () => {
    const { load, lines, sql } = await application("postgres");
    await sql(
      "CREATE TABLE $party (id uuid PRIMARY KEY DEFAULT gen_random_uuid())",
      "CREATE TABLE $fees (id uuid REFERENCES $party, amount numeric(4,1))",
    );
    onTestFinished(() => sql("DROP TABLE $fees, $party"));
    const run = (round: boolean) =>
      load(
        ["$fees[0].amount"],
        [
          ["1", "1.5"],
          ["2", "2.26"],
        ],
        { table: "$party", round },
      );
    expect([(await run(false)).rejected.length, (await run(true)).rejected.length]).toEqual([1, 0]);
    expect(await lines("SELECT legacy_id, amount FROM $log JOIN $fees ON id::text = new_id ORDER BY 1")).toEqual([
      "1 1.5",
      "2 2.3",
    ]);
  });
}, ["postgres"]);

onDatabases(() => {
  test("without RETURNING, as on MySQL 8, each record still gets its own children", async () => {
    const version = vi.spyOn(Database.prototype, "version").mockResolvedValue("MySQL 8.4.0");
    onTestFinished(() => version.mockRestore());
    const { load, lines } = await application("mysql");
    await load(
      [...phones, town],
      [
        ["1", "Ana", null, "102", "Faro"],
        ["2", "Bo", "201", null, "Faro"],
      ],
    );
    expect(await lines(CONTACTS)).toEqual(["Ana null 102", "Bo home 201"]);
  });
}, ["mysql"]);

test("a second match that an earlier row of the batch has added fails the row", async () => {
  const { load, counts } = await application("sqlite");
  await load(["name"], [["1", "Ana"]]);
  const { rejected } = await load(
    ["name", "boss.name"],
    [
      ["2", "Bo", "Ana"],
      ["3", "Ana", null],
      ["4", "Cy", "Ana"],
    ],
  );
  expect([rejected, await counts("customer")]).toEqual([[expect.stringContaining("matches several")], [3]]);
});

test("a child's legacy id is logged, and a column that two paths fill must agree", async () => {
  const { load, lines } = await application("sqlite");
  await load(
    ["name", "$contacts[0].@legacy", "$contacts[0].phone"],
    [
      ["1", "Ana", "P7", "101"],
      ["2", "Bo", null, "201"],
    ],
  );
  expect(await lines("SELECT legacy_id, new_id FROM $log WHERE target_table = '$contacts'")).toEqual(["P7 1"]);
  const { rejected } = await load(
    ["name", "boss_id", "boss.name"],
    [
      ["3", "Cy", "1", "Ana"],
      ["4", "Di", "2", "Ana"],
    ],
  );
  expect(rejected).toEqual([expect.stringContaining("customer.boss_id would be both 2 and 1")]);
});

test.for([
  ["nmae", 'has no column "nmae"'],
  [
    "pets[0].name",
    'No foreign key links customer and "pets" (it is linked to: town, boss, address, contacts[0], customer[0],',
  ],
  ["$contacts.phone", "Number it, as in contacts[0]"],
  ["$gifts[0].taker.name", "Write one of: gifts(giver)[0], gifts(taker)[0]"],
  ["town.country[0].code", "customer.town is looked up, so it cannot have new records"],
  ["$contacts[x].phone", "is not a path"],
  ["name", "Another path leads to customer.name too"],
  [{ path: "town.note", lookup: "fill" }, "customer.town has no value to be looked up by"],
  [{ path: "boss.@legacy", lookup: "create" }, "cannot be created from a legacy id alone"],
])("the path %j is refused", async ([path, message]) => {
  const { load } = await application("sqlite");
  expect((await load(["name", path], [["1", "Ana", "x"]])).message).toContain(message);
});

test("each path that is offered works, and fields find theirs by name", async () => {
  const { db, own, plain, load } = await application("sqlite");
  const offered = await db.connected((database) => listPaths(new Relations(database), own("$customer")));
  expect(offered.map(({ path }) => plain(path))).toEqual(
    expect.arrayContaining(["customer.name", "customer.boss.@legacy", "customer.gifts(giver)[0].taker.name"]),
  );
  for (const { path } of offered.filter((_, at) => at % 7 === 0))
    expect((await load([path.replace(/^\w+\./, "")], [])).message).toBeUndefined();
  const matched = ["Name", "phone_2", "Town Name", "other"].map((field) => plain(pathForField(field, offered) ?? ""));
  expect(matched).toEqual(["customer.name", "customer.contacts[1].phone", "customer.town.name", ""]);
  expect(plain(pathForField("town", offered))).toBe("customer.town.name");
  expect(plain(pathForField("boss_id", offered))).toBe("customer.boss.@legacy");
});

test.for([
  ["name", ["customer.name"]],
  ["id", []],
])("Match by name gives the legacy id %s the paths %j", async ([legacyId, paths]: [string, string[]]) => {
  const { db, own, plain } = await application("sqlite");
  const { settings, message } = await pressAction(
    "load-related-records",
    "match",
    { connection: "db", table: own("$customer"), legacyId },
    {
      connections: { db: { type: "sqlite", file: join(db.folder, "db.sqlite") } },
      fields: [{ name: legacyId, type: "text" }],
    },
  );
  expect([message, settings.paths?.map(({ path }) => plain(path))]).toEqual([undefined, paths]);
});

test("a logged row that comes with other values fails, unless such rows are to be skipped", async () => {
  const { load, counts } = await application("sqlite");
  const paths = ["name", "$contacts[0].phone"];
  const rows = (...phones: (string | null)[]) => phones.map((phone, at) => [`${at}`, "Ana", phone]);
  await load(paths, rows("1", "2", null, "4", null));
  const changed = rows("1", "9", "3", null, null);
  const { rejected, log } = await load(paths, changed);
  expect(rejected).toEqual(
    Array(3).fill(expect.stringContaining("not what was loaded into customer.contacts[0].phone")),
  );
  expect(log).toContain("Skipped 2 rows");
  expect((await load(paths, changed, { changedRows: "skip" })).log).toContain("Skipped 5 rows");
  expect((await load(["name"], [["1", "Ana"]])).log).toContain("Skipped 1 row");
  expect(await counts("customer", "contacts")).toEqual([5, 3]);
});
