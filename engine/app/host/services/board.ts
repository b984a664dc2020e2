import type { Drawing } from "../../../../shared/api/board.ts";
import type { FlowDocument } from "../../../../shared/api/document.ts";
import { emptyFlow } from "../../../../shared/flow.ts";
import type { RunInputs } from "../../../../shared/run.ts";
import { redact } from "../../../base/secrets.ts";
import { shareState } from "../../../base/shared-state.ts";
import { neverLook } from "../../../runtime/planning/plan-step.ts";
import { stepTypes } from "../../../sdk/catalog.ts";
import type { PinnedVersion } from "../../../storage/repositories/pinned-version.ts";
import { pinVersion } from "../../../storage/repositories/pinned-version.ts";
import { findProject } from "../../../storage/repositories/project-file.ts";
import { analyseDraft } from "../../design/analyse.ts";
import { loadFlow } from "../../flows/load-flow.ts";
import { loadPlugins } from "../../plugins/load.ts";
import { adviseOnRejects } from "../../rejects/reject-advice.ts";

export type BoardService = ReturnType<typeof createService>;

interface Asked {
  run: string;
  cause: number;
  file: string;
  inputs: RunInputs;
  /** In a cluster, the folder where the server has fetched the run. */
  copies?: string;
}

/** The work for a server's board that runs a step's code. */
export default function createService() {
  return {
    /** It is given no secrets, so no caption can hold one. */
    async draw(version: PinnedVersion, { file, flow }: FlowDocument): Promise<Drawing> {
      pinVersion(version);
      const analysis = await analyseDraft({ file, flow }, () => neverLook);
      const { loaded } = await loadPlugins(await findProject(version.root));
      const used = (await stepTypes(loaded)).filter(({ type }) => flow.steps.some((step) => step.type === type));
      const steps = Object.entries(analysis.steps).map(([name, step]) => [
        name,
        { ...step, caption: redact(step.caption), inputFields: {}, outputFields: {} },
      ]);
      const { kind, name, hops, layout, notes } = flow;
      const cards = flow.steps.map((step) => ({ ...step, settings: {} }));
      return {
        flow: { ...emptyFlow(kind, name), steps: cards, hops, layout, notes },
        steps: Object.fromEntries(steps),
        types: used.map((type) => ({ ...type, schema: {} })),
      };
    },
    async advise(version: PinnedVersion, secrets: Record<string, string>, { run, cause, file, inputs, copies }: Asked) {
      shareState(copies);
      pinVersion(version);
      Object.assign(process.env, secrets);
      return adviseOnRejects(run, cause, await loadFlow(file), inputs);
    },
  };
}
