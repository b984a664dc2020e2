import type { Processes, ServiceProcess } from "./processes.ts";

/** A service that is started on first use, and again after it has been killed or has died. */
export function keptService<Service extends object>(processes: Processes, name: string, callbacks?: object) {
  let current: ServiceProcess<Service> | undefined;
  return {
    /** The service, if it is running. */
    peek: () => current?.service,
    get() {
      if (!current) {
        const started = (current = processes.start<Service>(name, callbacks));
        void started.ended.then(() => current === started && (current = undefined));
      }
      return current.service;
    },
    kill() {
      current?.kill();
      current = undefined;
    },
  };
}
