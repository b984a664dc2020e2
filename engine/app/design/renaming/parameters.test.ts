import { join } from "node:path";
import { expect, test } from "vitest";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { scratch } from "../../../testing/scratch.ts";
import { loadFlow } from "../../flows/load-flow.ts";
import { renameParameters } from "./parameters.ts";

const yaml = (value) => JSON.stringify({ samovar: 1, ...value });
const using = (expression, parameters = {}) =>
  yaml({ parameters, steps: [{ name: "F", type: "formula", oneRow: true, formulas: [{ field: "x", expression }] }] });
const calling = (files, parameters = {}, more = {}) =>
  yaml({
    parameters,
    entries: files.map((file, at) => ({ name: `Run ${at}`, type: "transformation", file, ...more })),
  });

async function rename(files, file = "main.job.yaml") {
  const loaded = await loadFlow(join(scratch({ "samovar.yaml": yaml({}), ...files }), file));
  return renameParameters(loaded.flow, [["DAY", "DATE"]], createEnvironment(loaded));
}

const DAY = { DAY: { default: "1" } };

test("a parameter's uses follow, also where an expression asks for it", async () => {
  const given = using("'${DAY}' & variable('DAY') & 'DAY'", { ...DAY, NEXT: { default: "${DAY}+" } });
  const { flow, refusal } = await rename({ "a.transform.yaml": given }, "a.transform.yaml");
  expect(refusal).toBeUndefined();
  expect(Object.entries(flow.parameters)).toEqual([
    ["DATE", { default: "1" }],
    ["NEXT", { default: "${DATE}+" }],
  ]);
  expect(flow.steps[0].settings.formulas[0].expression).toBe("'${DATE}' & variable('DATE') & 'DAY'");
});

test("the flows that inherited it, at any depth, are given it under its old name", async () => {
  const children = {
    "declares.transform.yaml": using("1", DAY),
    "uses.transform.yaml": using("'${DAY}'"),
    "hands-on.job.yaml": calling(["uses.transform.yaml"]),
    "ignores.transform.yaml": using("1"),
  };
  const { flow, refusal } = await rename({ ...children, "main.job.yaml": calling(Object.keys(children), DAY) });
  const given = [{ name: "DAY", value: "${DATE}" }];
  expect(refusal).toBeUndefined();
  expect(flow.steps.map(({ settings }) => settings.parameters)).toEqual([given, given, given, undefined]);

  const apart = calling(["declares.transform.yaml"], DAY, { passParameters: false });
  expect((await rename({ ...children, "main.job.yaml": apart })).flow.steps[0].settings.parameters).toBeUndefined();
});

test.for([
  [{ "a.transform.yaml": using("1", { DATE: {} }) }, 'already uses "DATE"'],
  [{}, "may inherit it, and cannot be read"],
  [{ "samovar.yaml": yaml({ environments: { prod: { DAY: "2" } } }) }, 'the project gives "DAY" a value'],
  [{ "above.job.yaml": calling(["main.job.yaml"], DAY) }, 'above.job.yaml runs this flow and gives it "DAY"'],
])("it is refused where a name is shared: %#", async ([files, refusal]) => {
  expect((await rename({ "main.job.yaml": calling(["a.transform.yaml"], DAY), ...files })).refusal).toContain(refusal);
});
