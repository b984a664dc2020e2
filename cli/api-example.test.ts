import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { packageFolder } from "../engine/base/built-file.ts";
import { samovar } from "../engine/testing/run.ts";
import { scratch } from "../engine/testing/scratch.ts";

test("the example loads an API's orders and lines once", async () => {
  const cwd = scratch();
  cpSync(join(packageFolder(), "assets", "example"), cwd, { recursive: true });
  const api = spawn(process.execPath, ["api/web-shop.mjs", "0"], { cwd });
  onTestFinished(() => void api.kill());
  const [url] = await once(createInterface(api.stdout), "line");
  const project = join(cwd, "samovar.yaml");
  writeFileSync(project, readFileSync(project, "utf8").replace("http://127.0.0.1:8642", url));
  const load = () => {
    const args = ["run", "api/web-orders.transform.yaml", "--json", "--monitor", "Orders", "--monitor", "Lines"];
    const { status, monitored } = JSON.parse(samovar(args, { cwd }).stdout);
    const early = (step: string, key: string) => monitored[step].successRows.filter((row) => row[key] <= 200).length;
    return [status, early("Orders", "id"), early("Lines", "parent_id")];
  };
  expect(load()).toEqual(["success", 200, 500]);
  expect(load()).toEqual(["success", 0, 0]);
});
