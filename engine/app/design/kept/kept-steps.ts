import type { KeptStep, KeptSteps } from "../../../../shared/api/changes.ts";
import type { Draft } from "../../../../shared/api/design.ts";
import type { Flow } from "../../../../shared/flow.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { environmentOf } from "../analyse.ts";
import type { Basis } from "./basis.ts";
import { basisOf, haveChanged, reasons } from "./basis.ts";
import type { About, Kept } from "./store.ts";
import { dropKept, storedFor } from "./store.ts";

export const shownKept = ({ step, keptAt, rows, bytes, failed, notRun }: About): KeptStep => {
  return { step, keptAt, rows, bytes, failed, notRun };
};

async function whyOutdated(kept: Kept, flow: Flow, environment: Environment): Promise<string | undefined> {
  const basis = await basisOf(flow, kept.step, environment);
  const changed = (Object.keys(basis) as (keyof Basis)[]).find((part) => basis[part] !== kept.basis[part]);
  if (changed) return reasons[changed];
  return (await haveChanged(kept.files, environment)) ? reasons.files : undefined;
}

/** By step, the kept rows that are still what the step would give. Only previews ask: a run knows nothing of them. */
export async function usableKept(flow: Flow, environment: Environment): Promise<Map<string, Kept>> {
  const usable = new Map<string, Kept>();
  for (const kept of storedFor(environment.data.file))
    if (!(await whyOutdated(kept, flow, environment))) usable.set(kept.step, kept);
  return usable;
}

export async function keptSteps(draft: Draft): Promise<KeptSteps> {
  const steps: KeptSteps = { kept: [], dropped: [] };
  for (const kept of storedFor(draft.file)) {
    const reason = await whyOutdated(kept, draft.flow, await environmentOf(draft));
    if (reason) {
      dropKept(draft.file, kept.step);
      steps.dropped.push({ step: kept.step, reason });
    } else steps.kept.push(shownKept(kept));
  }
  return steps;
}
