import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { samovar } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";

test("a guess is remembered when its step and its flow are renamed", () => {
  const cwd = scratch();
  function night(flow, step, row) {
    writeFileSync(join(cwd, "in.csv"), `id,weight,amount\n1,${row}\n`);
    writeFileSync(join(cwd, flow), `samovar: 1\nsteps: [{ name: ${step}, type: text-file-input, file: in.csv }]`);
    return samovar(["run", flow], { cwd });
  }
  expect(night("a.transform.yaml", "Read", '"1,250","10,50"').status).toBe(0);
  renameSync(join(cwd, "a.transform.yaml"), join(cwd, "b.transform.yaml"));
  const { stdout, stderr } = night("b.transform.yaml", "Weights", '"1,250",10');
  expect(stdout + stderr).toContain("an earlier run read weight with a decimal comma");
});
