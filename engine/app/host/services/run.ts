import type { Remote } from "../../../../shared/channel.ts";
import type { Supervisor } from "../../runs/executor.ts";
import type { LocalOptions } from "../../runs/run-request.ts";
import { createRunService } from "../../runs/run-service.ts";

/** One run, in a process that the host ends when the run has. */
export default function createService(host: Remote<Supervisor>, hostGone: AbortSignal, local?: LocalOptions) {
  const listener: Supervisor = {
    onLog: (line) => void host.$callEvent("onLog", line),
    onProgress: (record) => void host.$callEvent("onProgress", record),
    onClaim: (claim) => void host.$callEvent("onClaim", claim),
  };
  return createRunService(listener, hostGone, local);
}
