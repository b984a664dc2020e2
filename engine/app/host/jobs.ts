import type { JobsApi } from "../../../shared/api/jobs.ts";
import { loadDocument } from "../flows/load-flow.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { findChild } from "../../storage/repositories/called-flow.ts";

export const jobsApi: JobsApi = {
  async resumePoint(document, inputs) {
    const { findResumePoint } = await import("../../storage/checkpoints/job-checkpoint.ts");
    const look = async () => findResumePoint(document.flow, createEnvironment(await loadDocument(document), inputs));
    // The run meets the same fault, and tells of it in its log and history.
    return (await look().catch(() => undefined)) ?? null;
  },
  async childFile(document, inputs, file) {
    const environment = createEnvironment(await loadDocument(document), inputs);
    return findChild(environment, environment.expand(file));
  },
};
