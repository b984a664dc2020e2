import { join } from "node:path";
import type { Field } from "../../shared/fields.ts";
import type { Settings } from "../../shared/flow.ts";
import { emptyFlow, MAIN } from "../../shared/flow.ts";
import { alwaysLook, withPlanContext } from "../runtime/planning/plan-step.ts";
import { createEnvironment } from "../sdk/environment/environment.ts";
import { stepRegistry } from "../sdk/registry.ts";
import type { StepTestOptions } from "./run.ts";
import { scratch } from "./scratch.ts";

/** Presses a button of a step's form. It gives the settings after that, and the message or error. */
export async function pressAction(
  type: string,
  action: string,
  settings: Settings,
  options: StepTestOptions & { fields?: Field[] } = {},
) {
  const definition = await stepRegistry.get(type)!.load();
  const flow = { ...emptyFlow("transformation", "test"), connections: options.connections };
  const environment = createEnvironment({ flow, file: join(scratch(options.files), "test.transform.yaml") }, options);
  const { result, problems } = await withPlanContext(
    { name: "Step", type, settings },
    definition,
    options.fields ? { [MAIN]: options.fields } : {},
    { environment, ask: alwaysLook },
    (parsed, context) => definition.actions![action].run(parsed, context, settings),
  );
  const changed = JSON.parse(JSON.stringify({ ...settings, ...result?.settings }));
  return { settings: changed, message: result?.message ?? problems[0]?.message };
}
