import type { Draft } from "../../../shared/api/design.ts";
import type { Flow } from "../../../shared/flow.ts";
import type { ActionResult } from "../../sdk/step.ts";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { Previewer } from "./previewer.ts";

/** As many rows of each source as a step takes to make a flow of. */
const SOURCE_ROWS = 100_000;

/** The flow whose text a step gives in a preview. */
export async function previewedFlow(
  draft: Draft,
  name: string,
  { output, settings }: NonNullable<ActionResult["flowFrom"]>,
): Promise<Flow> {
  const steps = draft.flow.steps.map((step) =>
    step.name === name ? { ...step, settings: { ...step.settings, ...settings } } : step,
  );
  const previewer = new Previewer();
  const changed = { ...draft, flow: { ...draft.flow, steps } };
  const preview = await previewer.preview(changed, name, SOURCE_ROWS, undefined, undefined, true);
  if (preview?.failure) throw new Error(`"${preview.failure.step}": ${preview.failure.message}`);
  const table = preview?.tables.find(({ port, rowCount }) => port === output && rowCount > 0);
  if (!table) throw new Error(`"${name}" makes no flow, as no rows arrive`);
  const [{ values }] = previewer.table(table.id).page({}, 0, 1, previewer.sources, true);
  return parseFlow(values[0] as string, name).flow;
}
