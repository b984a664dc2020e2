import { expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { withDatabase } from "../connections/connect.ts";
import { firstRowsOf } from "./first-rows.ts";

test("each odd value marks only its own cell, and a long one is cut", async () => {
  const flow = { ...emptyFlow("transformation", "a"), connections: { db: { type: "sqlite", file: ":memory:" } } };
  const environment = createEnvironment({ flow, file: "/a.transform.yaml" });
  const { rows, cutTo } = await withDatabase("db", environment, {}, async (database) => {
    await database.runScript(`CREATE TABLE odd (n INTEGER, day DATE, flag BOOLEAN, price DECIMAL, note TEXT);
      INSERT INTO odd VALUES (1, '2024-01-02', 1, 1.5, 'a'), ('many', 'soon', 'perhaps', 'n/a', hex(zeroblob(20000))),
        (x'ff00', '2024-01-02', 0, 2, x'ff'), (4, null, null, null, null)`);
    return firstRowsOf(database, "odd", 3);
  });
  expect(rows).toHaveLength(3);
  expect(rows[0]).toEqual({ values: [1, "2024-01-02", true, "1.5", "a"] });
  expect(rows[1]).toMatchObject({
    values: ["many", "soon", "perhaps", "n/a", "0".repeat(cutTo)],
    marked: [0, 1, 2, 3],
  });
  expect(rows[1].faults[1]).toContain('day "soon"');
  expect(rows[2].marked).toContain(0);
  expect(rows[2].values.slice(1, 3)).toEqual(["2024-01-02", false]);
});
