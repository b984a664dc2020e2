import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { packageFolder } from "../engine/base/built-file.ts";
import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { runJob } from "../engine/index.ts";
import { start } from "../engine/testing/faults.ts";
import { scratch } from "../engine/testing/scratch.ts";

const example = join(packageFolder(), "assets", "example");

test("the incremental star schema is small", () => {
  const names = readdirSync(join(example, "nightly-star"));
  const flows = names.map((name) => parse(readFileSync(join(example, "nightly-star", name), "utf8")));
  expect(flows.length).toBeLessThanOrEqual(3);
  expect(flows.flatMap(({ steps, entries }) => steps ?? entries).length).toBeLessThanOrEqual(12);
});

test("it follows the shop for three days, and the second night's load is killed", async () => {
  const folder = scratch();
  cpSync(example, folder, { recursive: true });
  const job = join(folder, "nightly-star", "every-night.job.yaml");
  async function night() {
    const { status, log } = await runJob(job);
    expect(status, log).toBe("success");
    return log;
  }
  await night();
  const mart = new (loadSqlite())(join(folder, "mart.sqlite"));
  onTestFinished(() => void mart.close());
  mart.prepare("ATTACH ? AS shop").run(join(folder, "shop.sqlite"));
  const query = (sql: string) => mart.prepare(sql).raw().all();
  const facts = () =>
    query(`SELECT order_id, customer_id, date(day), t.name, quantity FROM fact_sales JOIN dim_customer USING (customer_key)
      JOIN dim_tea t USING (tea_key) JOIN dim_day USING (day_key) ORDER BY 1`);
  const orders = () => query("SELECT order_id, customer_id, ordered_on, tea, quantity FROM orders ORDER BY 1");
  expect(facts()).toEqual(orders());

  // They have the first day's last time, and come after its load.
  mart.exec(`WITH RECURSIVE each (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM each WHERE i < 12000)
    INSERT INTO orders SELECT NULL, 1, '2025-03-01', 'Sencha', 1, '2025-03-01 16:40:00' FROM each`);
  const killed = start(["run", job], folder);
  killed.child.stderr.on(
    "data",
    () => /Changed orders: Already loaded/.test(killed.printed) && killed.child.kill("SIGKILL"),
  );
  expect((await killed.ended)[1], killed.printed).toBe("SIGKILL");
  await night();
  expect(query("SELECT count(*) FROM days")).toEqual([[2]]);
  expect(facts()).toEqual(orders());

  expect(await night()).toMatch(/Changed orders: .*\b41\b/);
  expect(facts()).toEqual(orders());
  expect(orders()).toHaveLength(12_120);
  const cities = `SELECT date(day), min(city), max(city) FROM fact_sales JOIN dim_customer USING (customer_key)
    JOIN dim_day USING (day_key) WHERE customer_id = 2 GROUP BY 1`;
  expect(query(cities)).toEqual([
    ["2025-03-02", "Leeds", "Leeds"],
    ["2025-03-03", "Porto", "Porto"],
  ]);
});
