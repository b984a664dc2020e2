import type { HostEvents } from "../../../shared/host-api.ts";
import type { Processes } from "./processes.ts";

/** What each part of the host is given. */
export interface HostContext {
  processes: Processes;
  /** Tells every window. */
  emit<Name extends keyof HostEvents>(event: Name, ...values: Parameters<HostEvents[Name]>): void;
  onClose(close: () => void | Promise<void>): void;
}
