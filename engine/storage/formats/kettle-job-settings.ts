import type { Flow } from "../../../shared/flow.ts";
import { ALWAYS, FAILURE, mayAnswerNo } from "../../../shared/job.ts";

/**
 * Gives an imported job the settings under which it behaves as in Kettle: a check's no ends only its branch, it may
 * run twice at once, and a checkpoint is resumed whatever its age and its files. A setting that the job has stays as it is.
 */
export function withKettleJobSettings<Job extends Pick<Flow, "steps" | "hops" | "checkpoints">>(job: Job): Job {
  const isOn = (name: string) => job.steps.some((entry) => entry.name === name && !entry.disabled);
  const hasHopForNo = (name: string) =>
    job.hops.some(
      ({ from, to, output, disabled }) =>
        from === name && (output === FAILURE || output === ALWAYS) && !disabled && isOn(to),
    );
  const steps = job.steps.map((entry) =>
    mayAnswerNo(entry.type) && !hasHopForNo(entry.name) ? { ...entry, onNo: entry.onNo ?? "end-branch" } : entry,
  );
  if (!steps.some(({ checkpoint }) => checkpoint))
    return { ...job, steps, checkpoints: { alreadyRunning: "run", ...job.checkpoints } };
  return { ...job, steps, checkpoints: { hours: 0, changedFiles: "resume", committed: "repeat", ...job.checkpoints } };
}
