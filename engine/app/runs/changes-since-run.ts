import type { FlowDocument } from "../../../shared/api/document.ts";
import type { ChangesSinceRun } from "../../../shared/api/runs.ts";
import type { Flow } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { storableFlow } from "../../sdk/environment/stored-inputs.ts";
import { runStore } from "../../storage/history/store.ts";
import { compareFlows } from "../flows/compare.ts";
import { loadDocument } from "../flows/load-flow.ts";
import { laterStepNames } from "../flows/same-steps.ts";

/** Without what bears on no result. */
const essenceOf = ({ kind, parameters, conventions, connections, steps, hops, layout }: Flow): Flow => ({
  kind,
  name: "flow",
  parameters: Object.fromEntries(Object.entries(parameters).map(([name, each]) => [name, { default: each.default }])),
  conventions,
  connections,
  steps: steps.map((step) => ({ ...step, description: undefined })),
  hops,
  notes: [],
  layout,
});

export async function changesSinceRun(run: string, document: FlowDocument): Promise<ChangesSinceRun> {
  const present = storableFlow(document.flow, passwordVariables(await loadDocument(document)));
  const earlier = await runStore.flowOf(run);
  const comparison = await compareFlows(essenceOf(earlier), essenceOf(present));
  const { steps, hops, settings, drawing } = comparison;
  const changed = [...steps.map(({ name }) => name), ...hops.map(({ hop }) => hop.to)];
  const affected = new Set(changed.flatMap((name) => [name, ...reachable(drawing.hops, name, "downstream")]));
  const outdated = drawing.steps.map(({ name }) => name).filter((name) => settings.length > 0 || affected.has(name));
  return { comparison, outdated, steps: [...laterStepNames(earlier, present)] };
}
