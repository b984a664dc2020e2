import { expect, test } from "vitest";
import { saved } from "../../testing/runs.ts";
import designService from "../host/services/design.ts";

const template = "samovar: 1\nname: template\nsteps:\n  - { name: Sort, type: sort }\n";
const flow = `samovar: 1
name: a
steps:
  - { name: Keys, type: data-grid, fields: [{ name: key, type: text }], rows: [[shop], [day]] }
  - name: Inject
    type: inject-metadata
    file: template.transform.yaml
    injections: [{ step: Sort, setting: by.field, field: key }]
hops:
  - { from: Keys, to: Inject }
`;

test("the resulting flow is given even if it could not run", async () => {
  const draft = await saved(flow, { "template.transform.yaml": template });
  const outcome = await designService({ analysisOutdated() {} }).runStepAction(draft, "Inject", "open");
  expect(outcome.flow?.steps[0].settings).toEqual({ by: [{ field: "shop" }, { field: "day" }] });
});
