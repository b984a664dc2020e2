import type { TransformApi } from "../../../../shared/api/transform.ts";
import { neverLook, withPlanContext } from "../../../runtime/planning/plan-step.ts";
import { stepRegistry } from "../../../sdk/registry.ts";
import { environmentOf } from "../analyse.ts";
import type { Previewer } from "../previewer.ts";
import { proposeFormulas } from "./by-example.ts";
import { columnAt } from "./changes.ts";
import { tryRetype } from "./retype.ts";

/** The work of the grid's menus, on the rows that a previewer keeps. */
export function transformer(previewer: Previewer, signal: () => AbortSignal): Omit<TransformApi, "transformRows"> {
  return {
    async tryRetype(draft, id, fields, type) {
      const table = previewer.table(id);
      const { conventions } = await environmentOf(draft);
      return fields.map((name) => tryRetype(table, columnAt(table, name), type, conventions));
    },
    async proposeFormulas(draft, id, fields, examples, rows) {
      const environment = await environmentOf(draft);
      const scope = { environment, conventions: environment.conventions };
      return proposeFormulas(previewer.table(id), fields, examples, rows, scope);
    },
    async adviseStep(draft, name, rows) {
      const step = draft.flow.steps.find((each) => each.name === name);
      const definition = step && (await stepRegistry.get(step.type)?.load());
      if (!step || !definition?.advise) return undefined;
      const arriving = await previewer.arriving(draft, name, rows, signal());
      const inputs = Object.fromEntries(Object.entries(arriving).map(([port, { fields }]) => [port, fields]));
      const options = { environment: await environmentOf(draft), ask: neverLook };
      const { result } = await withPlanContext(step, definition, inputs, options, (settings, context) =>
        definition.advise!(settings, context, arriving),
      );
      return result;
    },
  };
}
