import type { Remote } from "../../../../shared/channel.ts";
import type { RunListener } from "../../runs/executor.ts";
import { createRunService } from "../../runs/run-service.ts";

/** One run, in a process that the host ends when the run has. */
export default function createService(host: Remote<Required<RunListener>>, hostGone: AbortSignal) {
  const listener: RunListener = {
    onLog: (line) => void host.$callEvent("onLog", line),
    onProgress: (record) => void host.$callEvent("onProgress", record),
  };
  return createRunService(listener, hostGone);
}
