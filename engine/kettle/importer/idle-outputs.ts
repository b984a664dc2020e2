import type { Flow } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";

/**
 * Kettle runs a step that no hop leads to, so a text output after a lone Dummy makes an empty file. People use that as a
 * flag. Such a Dummy becomes a source of no rows.
 */
export function feedIdleOutputs({ steps, hops }: Pick<Flow, "steps" | "hops">): void {
  const enabled = hops.filter(({ disabled }) => !disabled);
  const hopsTo = (name: string) => enabled.filter(({ to }) => to === name).length;
  for (const start of steps.filter(({ type, name }) => type === "dummy" && hopsTo(name) === 0)) {
    const names = new Set(reachable(enabled, start.name, "downstream"));
    const after = steps.filter(({ name }) => names.has(name) && name !== start.name);
    const outputs = after.filter(({ type }) => type === "text-file-output");
    const isApart = after.every((step) => hopsTo(step.name) === 1 && (step.type === "dummy" || outputs.includes(step)));
    if (!isApart || outputs.length === 0 || outputs.some(({ settings }) => settings.fileField)) continue;
    Object.assign(start, { type: "data-grid", settings: { fields: [{ name: "unused" }] } });
    for (const { settings } of outputs) delete settings.fields;
  }
}
