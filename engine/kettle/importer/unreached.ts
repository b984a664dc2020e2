import type { ImportReport } from "../../../shared/api/migration.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import { isNotImported } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import { stepRegistry } from "../../sdk/registry.ts";

/** Whether a step lacks a setting that it cannot do without. */
async function isUnconfigured({ type, settings }: Step): Promise<boolean> {
  const definition = await stepRegistry.get(type)?.load();
  const { errors = [] } = definition ? parseSettings(definition.settings, settings) : {};
  return errors.some(({ message }) => message.endsWith("needs a value"));
}

/** The steps that the original never ran, and those that it left unconfigured with no way for rows to reach them. */
async function unreachedSteps({ steps, hops }: Flow, { unsupported }: ImportReport): Promise<Step[]> {
  const isConnected = hops.some(({ disabled }) => !disabled);
  const found: Step[] = [];
  for (const step of steps) {
    const own = hops.filter(({ from, to }) => from === step.name || to === step.name);
    const isWaiting = step.waitFor?.length || steps.some(({ waitFor }) => waitFor?.includes(step.name));
    if (isWaiting || own.some(({ disabled }) => !disabled)) continue;
    // The original does start a step that has no hops, and one of an unknown type may need no rows to do its work.
    const isKnown = !unsupported.some((each) => each.step === step.name && each.reason.includes("no step like it"));
    const isLeftOut = isNotImported(step.type) && (own.length > 0 || (step.disabled && isKnown));
    if (isLeftOut || ((own.length > 0 || isConnected) && (await isUnconfigured(step)))) found.push(step);
  }
  return found;
}

function unreachedEntries({ steps, hops }: Flow): Step[] {
  const enabled = hops.filter(({ disabled }) => !disabled);
  const starts = steps.filter(({ type }) => type === "start");
  const reached = new Set(starts.flatMap(({ name }) => [...reachable(enabled, name, "downstream")]));
  return starts.length === 0 ? [] : steps.filter(({ name, type }) => isNotImported(type) && !reached.has(name));
}

/** What no run reaches changes no result. It is disabled and reported, and does not make the import incomplete. */
export async function setAsideUnreached(flow: Flow, report: ImportReport): Promise<void> {
  for (const step of flow.kind === "job" ? unreachedEntries(flow) : await unreachedSteps(flow, report)) {
    if (flow.kind !== "job") step.disabled = true;
    const lacks = report.unsupported.filter((each) => each.step === step.name);
    report.unsupported = report.unsupported.filter((each) => !lacks.includes(each));
    const cause = lacks.map(({ reason }) => reason).join("; ") || "It was never configured";
    report.differences.push({
      step: step.name,
      type: lacks[0]?.type ?? step.type,
      reason: `No run reaches it, so it is left out. ${cause}`,
    });
  }
}
