import type { FlowDocument } from "../../../shared/api/document.ts";
import type { JobsApi } from "../../../shared/api/jobs.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { loadDocument } from "../flows/load-flow.ts";
import { flowsBelow } from "../../runtime/planning/flows-below.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { discardCheckpoint } from "../../storage/checkpoints/unfinished-runs.ts";
import { findChild } from "../../storage/repositories/called-flow.ts";
import { withPresentNames } from "../runs/unfinished-values.ts";

const environmentOf = async (document: FlowDocument, inputs: RunInputs) =>
  createEnvironment(await loadDocument(document), inputs);

const loadCheckpoints = () => import("../../storage/checkpoints/job-checkpoint.ts");

// A fault that these meet before a run is passed over. The run meets it too, and tells of it in its log and history.
export const jobsApi: JobsApi = {
  async resumePoint(document, inputs, takeOver) {
    const { findResumePoint } = await loadCheckpoints();
    const point = await environmentOf(document, inputs)
      .then((environment) => findResumePoint(document.flow, environment, takeOver ?? undefined))
      .catch(() => undefined);
    return point ?? null;
  },
  async otherUnfinishedRuns(document, inputs) {
    const { JobCheckpoint } = await loadCheckpoints();
    return environmentOf(document, inputs)
      .then((environment) => new JobCheckpoint(document.flow, environment).others())
      .then((runs) => Promise.all(runs.map((run) => withPresentNames(run, document.flow))))
      .catch(() => []);
  },
  discardCheckpoint: async (checkpoint) => discardCheckpoint(checkpoint),
  async calledFlows(document, inputs) {
    const flows = await environmentOf(document, inputs)
      .then((environment) => flowsBelow(document.flow, environment))
      .catch(() => []);
    return flows.map(({ file }) => file);
  },
  async childFile(document, inputs, file) {
    const environment = await environmentOf(document, inputs);
    return findChild(environment, environment.expand(file));
  },
};
