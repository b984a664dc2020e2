import type { Awaitable } from "../../sdk/step.ts";
import { replacingOutputs } from "../planning/delete-order.ts";
import { mayGetNoRows } from "../planning/usual-emptiness.ts";
import type { Services } from "../steps/step-copy.ts";
import type { Execution, MainStepRun } from "./execution.ts";
import type { StepTask } from "./step-task.ts";
import { noteFile } from "../../sdk/environment/touches.ts";

/** What one copy of a step may ask of its run, on the main thread. */
export function servicesOf(
  task: StepTask,
  execution: Execution,
  copy: number,
): Services & Pick<MainStepRun, "execution"> {
  const { scheduler, memory, sources, outputs, shared, resultFiles, options } = execution;
  const { name, log } = task;
  return {
    log,
    signal: scheduler.signal,
    copy,
    copies: task.instances.length,
    memory: memory.account(),
    isResumable: execution.load?.includes(name),
    mayGetNoRows: mayGetNoRows(task.planned, (other) => execution.tasks.get(other)?.planned),
    rowsBefore: execution.load?.rowsBefore(name),
    start: execution.load?.startOf(name),
    async agree<Answer>(look: () => Awaitable<Answer>) {
      const answer = await look();
      task.agreed.push(answer);
      return answer;
    },
    source(source) {
      noteFile(options.environment.touch(name), source?.file);
      return sources.base({ step: name, label: name, unit: "row", ...source });
    },
    position: execution.positions?.of(name),
    output(output) {
      noteFile(options.environment.touch(name), output.path);
      outputs.add(name, output);
    },
    beforeCommit: () => options.beforeCommit?.(),
    afterDeletes: () => task.afterDeletes(),
    replacingOutputs: (outputsAbove) =>
      replacingOutputs(
        task.planned,
        Array.from(execution.tasks.values(), ({ planned }) => planned),
        outputsAbove,
      ),
    watchParents: (keyNames) => execution.parents?.watchFor(name, keyNames),
    refersTo: (findParents) => void (task.findParents = findParents),
    shared: (key, open, close) => shared.get(key, open, close),
    resultFile: (path) => void resultFiles.add(path),
    advise: (advice) => (options.advise ? options.advise(name, advice) : log.warn(advice.message)),
    enough: () => void (task.hasEnough = true),
    execution,
  };
}
