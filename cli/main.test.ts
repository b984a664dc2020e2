import { expect, test } from "vitest";
import { samovar } from "../engine/testing/run.ts";
import { scratch } from "../engine/testing/scratch.ts";
import { jobOf } from "../engine/testing/served.ts";

test("a flag that is not valid still gives the result as JSON", () => {
  const { status, stdout } = samovar(["run", "any.transform.yaml", "--threads", "many", "--json"]);
  expect([status, JSON.parse(stdout)]).toEqual([
    2,
    { status: "failure", log: expect.stringContaining("--threads"), monitored: {} },
  ]);
});

test("a parameter that the flow does not have is pointed out, and refused if it seems misspelt", () => {
  const cwd = scratch({
    "a.job.yaml": jobOf({ DATA: "x" }, { type: "transformation", file: "b.transform.yaml" }),
    "b.transform.yaml": "samovar: 1\nparameters: { DATA2: { default: x } }",
  });
  const run = (...values) => samovar(["run", "a.job.yaml", ...values.flatMap((value) => ["--param", value])], { cwd });
  expect(run("DTA=y")).toMatchObject({ status: 2, stderr: expect.stringContaining("Did you mean DATA?") });
  expect(run("DATA2=y", "OTHER=y")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("no parameter OTHER (it has DATA)"),
  });
});
