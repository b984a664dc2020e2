import { expect, test } from "vitest";
import { layerFaults } from "./layers.mjs";

const rulesBroken = (sources) => layerFaults(sources).map(({ rule }) => rule);

test.for([
  `import { run } from "../runtime/run.ts";`,
  `import type { Run } from "../runtime/run.ts";`,
  `export * from "../runtime/run.ts";`,
  `await import("../runtime/run.ts");`,
  `type Run = import("../runtime/run.ts").Run;`,
  `import.meta.glob(["../runtime/*.ts", "!**/*.test.ts"]);`,
])("a lower layer may not %s", (text) => {
  expect(rulesBroken({ "engine/data/batch.ts": text })).toEqual(["data may not import runtime"]);
  expect(rulesBroken({ "engine/app/main.ts": text })).toEqual([]);
});

test("sibling folders form no cycle, through other files and folders either", () => {
  const chain = {
    "renderer/areas/log/panel.ts": `import "../runs/list.ts";`,
    "renderer/areas/runs/store.ts": `import type { Tab } from "../tabs.ts";`,
  };
  expect(rulesBroken(chain)).toEqual([]);
  expect(rulesBroken({ ...chain, "renderer/areas/tabs.ts": `import("./log/lines.ts");` })).toHaveLength(3);
});
