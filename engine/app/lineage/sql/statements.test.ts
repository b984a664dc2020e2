import { expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import type { Column } from "../columns.ts";
import { traceFlow } from "../trace-flow.ts";

/** As `name=table.column`, with `~` if it is derived and `?` if it is in doubt. */
const spelt = ({ name, sources, doubt }: Column) =>
  `${name}=${[...sources.map(({ dataset, column, isDerived }) => `${isDerived ? "~" : ""}${dataset.label.slice(3)}.${column}`), ...(doubt ? ["?"] : [])].join("+")}`;

async function traced(sql: string, type = "postgres", step = "table-input") {
  const flow = { ...emptyFlow("transformation", "test"), connections: { db: { type, host: "h", database: "d" } } };
  flow.steps = [{ name: "Step", type: step, settings: { connection: "db", sql } }];
  return traceFlow(flow, createEnvironment({ flow, file: "/test.transform.yaml" }));
}

test.each([
  ["SELECT a, b AS c, a + t.d AS e, 1 AS f FROM t", "a=t.a c=t.b e=~t.a+~t.d f="],
  ["SELECT * FROM public.t", "*=t.*"],
  ["SELECT o.*, c.name FROM sales.o o JOIN c ON c.id = o.c", "*=sales.o.* name=c.name"],
  ["SELECT x FROM a JOIN b ON a.i = b.i", "x=?"],
  ["SELECT x FROM (SELECT y AS x FROM a) s JOIN b ON true", "x=a.y"],
  ["SELECT x FROM (SELECT * FROM a) s", "x=a.x"],
  ["SELECT i FROM a JOIN b USING (i)", "i=a.i"],
  ["SELECT i FROM a RIGHT JOIN b USING (i)", "i=b.i"],
  ["SELECT i FROM a FULL JOIN b USING (i)", "i=a.i+b.i"],
  ["WITH t(k) AS (SELECT a FROM t) SELECT k FROM t", "k=t.a"],
  ["WITH RECURSIVE r(x, y) AS (SELECT a, b FROM t UNION ALL SELECT y, x FROM r) SELECT x FROM r", "x=t.a+t.b"],
  ["SELECT a FROM t UNION SELECT b FROM u EXCEPT SELECT c FROM v", "a=t.a+u.b"],
  ["SELECT a FROM t UNION SELECT * FROM u", "a=t.a+?"],
  ["SELECT (SELECT max(u.b) FROM u WHERE u.i = t.i) AS m FROM t", "m=~u.b"],
  ["SELECT (SELECT max(b) FROM u) AS m FROM t", "m=?"],
  ["SELECT sum(a) OVER (PARTITION BY b) AS s, count(*) AS n FROM t", "s=~t.a+~t.b n="],
  ["SELECT CASE WHEN a THEN b::text END AS c, d[1] AS e FROM t", "c=~t.a+~t.b e=~t.d"],
  ["SELECT row_to_json(x) AS j FROM t x", "j=?"],
  ["SELECT g FROM generate_series(1, 3) g", "g=?"],
  ["SELECT a FROM ${TABLE}", "a=${TABLE}.a"],
  ["SELECT ${COLUMN} AS a FROM t", "a=?"],
  ["SELECT a FROM t ${WHERE} x y", "*=?"],
  ["SELECT a, upper(b) FROM t", "a=t.a *=~t.b"],
  ["SELEKT", "*=?"],
  [
    'SELECT `a b`, "text" AS t, timestampdiff(day, c, d) AS e, @v AS v FROM d.t',
    "a b=t.a b t= e=~t.c+~t.d v=?",
    "mysql",
  ],
  ["SELECT TOP 1 x = [a b], dateadd(day, 1, c) AS d FROM dbo.t WITH (NOLOCK)", "x=t.a b d=~t.c", "sqlserver"],
  ["SELECT sysdate AS d, s.nextval AS n, t.a FROM t, u WHERE t.i = u.i(+)", "d= n= a=t.a", "oracle"],
])("%s", async (sql, expected, type = "postgres") => {
  const { steps } = await traced(sql, type);
  expect(steps.get("Step")!.main.columns.map(spelt).join(" ")).toBe(expected);
});

test.each([
  ["INSERT INTO t (a, b) SELECT x, y * 2 FROM u", "t: a=u.x b=~u.y"],
  ["INSERT INTO t SELECT x FROM u", "t: *=?"],
  ["INSERT INTO t (a) SELECT * FROM u", "t: a=?"],
  ["INSERT INTO t (a) SELECT x FROM u ON CONFLICT (a) DO UPDATE SET b = excluded.a + c", "t: a=u.x b=~u.x+~t.c"],
  ["INSERT INTO t (a) SELECT x FROM u ON DUPLICATE KEY UPDATE b = VALUES(a)", "t: a=u.x b=u.x", "mysql"],
  ["UPDATE t SET a = u.x, (b, c) = (u.y, 1) FROM u WHERE t.i = u.i", "t: a=u.x b=u.y c="],
  ["UPDATE t p JOIN u q ON p.i = q.i SET q.a = p.b", "u: a=t.b", "mysql"],
  ["UPDATE p SET a = q.b FROM t p JOIN u q ON p.i = q.i", "t: a=u.b", "sqlserver"],
  [
    "MERGE INTO t USING u ON t.i = u.i WHEN MATCHED THEN UPDATE SET a = u.x WHEN NOT MATCHED THEN INSERT (i) VALUES (i)",
    "t: a=u.x i=u.i",
  ],
  ["CREATE TABLE t AS SELECT * FROM u; CREATE VIEW v (a) AS SELECT x FROM t", "t: *=u.*; v: a=t.x"],
  ["BEGIN; DELETE FROM t USING u; TRUNCATE v; ALTER TABLE s.n RENAME TO o; COMMIT", "t: ; v: ; s.o: *=s.n.*"],
  ["WITH gone AS (DELETE FROM t RETURNING *) INSERT INTO u (a) SELECT a FROM gone", "t: ; u: a=?"],
  ["CALL p(); DO $$ BEGIN END $$; INSERT INTO t (a) VALUES (1)", "t: a=; ?; ?"],
  ["SET search_path = s; INSERT INTO t (a) VALUES (1)", "?"],
  ["USE other; INSERT INTO t (a) VALUES (1)", "?", "mysql"],
])("%s", async (sql, expected, type = "postgres") => {
  const { accesses, gaps } = await traced(sql, type, "execute-sql");
  const writes = accesses.filter(({ action }) => action === "writes");
  const lines = writes.map(({ dataset, columns }) => `${dataset.label.slice(3)}: ${columns.map(spelt).join(" ")}`);
  expect([...lines, ...gaps.map(() => "?")].join("; ")).toBe(expected);
});

test("a query reads the columns of its conditions too, and perhaps those that it does not qualify", async () => {
  const { accesses } = await traced("SELECT t.a AS x FROM t JOIN u ON u.i = t.i WHERE b > 0 GROUP BY t.c ORDER BY x");
  expect(
    accesses.map(({ columns, doubtful }) => [new Set(columns.map(({ name }) => name)), new Set(doubtful)]),
  ).toEqual([
    [new Set(["a", "i", "c"]), new Set(["b"])],
    [new Set(["i"]), new Set(["b"])],
  ]);
});

test.each([" + a", " UNION SELECT a FROM t", "::int", " OR a IS NULL"])(
  "a long chain of%s leaves the parser whole",
  async (part) => {
    for (const count of [190, 399, 5000]) await traced(`SELECT a${part.repeat(count)}`);
    expect((await traced("SELECT a FROM t")).gaps).toEqual([]);
  },
);
