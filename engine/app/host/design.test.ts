import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { scratch } from "../../testing/scratch.ts";
import { createHost } from "./host.ts";

test("files and databases are looked at only once the project is trusted", async () => {
  const host = createHost();
  onTestFinished(() => host.close());
  const { api } = host;
  const folder = scratch({ "a.csv": "id\n1" });
  const steps = [{ name: "Read", type: "text-file-input", settings: { file: "a.csv" } }];
  const connections = { db: { type: "sqlite", file: "new.sqlite" } };
  const draft = {
    file: join(folder, "a.transform.yaml"),
    flow: { ...emptyFlow("transformation", "a"), steps, connections },
  };
  const statement = { connection: "db", text: "CREATE TABLE t (id INTEGER)" };

  expect((await api.analyse(draft)).problems).toEqual([]);
  expect((await api.analyse(draft)).steps.Read.outputFields.main).toBeUndefined();
  expect((await api.describePath(draft, "a.csv")).found).toBeUndefined();
  await expect(api.preview(draft, "Read", 10)).rejects.toThrow("not trusted");
  await expect(api.runStepAction(draft, "Read", "detect")).rejects.toThrow("not trusted");
  await expect(api.runSql(draft, statement)).rejects.toThrow("not trusted");

  await api.trust(draft.file);
  const fields = async () => (await api.analyse(draft)).steps.Read.outputFields.main;
  await expect.poll(fields, { timeout: 30_000 }).toMatchObject([{ name: "id", type: "integer" }]);
  expect(await api.testConnection(draft, { name: "db", connection: connections.db })).toContain("does not exist yet");
  expect(existsSync(join(folder, "new.sqlite"))).toBe(false);
  await api.runSql(draft, statement);
  expect(await api.listTables(draft, "db")).toMatchObject([{ reference: "t" }]);
});
