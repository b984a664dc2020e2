import type { Remote } from "../../../shared/channel.ts";
import type { Part, PartEnd, PartKind, StartPart } from "../../base/threads/parts.ts";
import { LostPartError } from "../../base/threads/parts.ts";
import { partChannel } from "./part-channel.ts";

/** How a run's process has its worker reach the workers that do its parts. */
export interface WorkerOfParts {
  offerPart(part: string, kind: PartKind): void;
  toPart(part: string, text: string): void;
  endPart(part: string, how: "done" | "ended"): void;
}

/** The parts of the run that this process has. The worker calls the `service`. */
export function spreadParts(worker: Remote<WorkerOfParts>) {
  const open = new Map<string, { receive(text: string): void; close(reason: Error): void }>();

  function start(kind: PartKind, ours: object): Part<Record<string, (...values: never[]) => unknown>> {
    const id = crypto.randomUUID();
    const { remote, receive } = partChannel((text) => void worker.$callEvent("toPart", id, text), ours);
    let death: Error | undefined;
    function close(reason: Error): void {
      death ??= reason;
      if (open.delete(id)) remote.$close(reason);
    }
    function end(how: "done" | "ended"): void {
      close(new Error("It was ended"));
      void worker.$callEvent("endPart", id, how);
    }
    open.set(id, { receive, close });
    void worker.$callEvent("offerPart", id, kind);
    return {
      async call(method, ...args) {
        if (death) throw death;
        return (await remote.$callRaw({ method, args }).catch((error) => Promise.reject(death ?? error))) as never;
      },
      end: async () => end("ended"),
      release: () => end("done"),
    };
  }

  return {
    start: start as StartPart,
    service: {
      fromPart: (id: string, text: string) => open.get(id)?.receive(text),
      partEnded(id: string, end: PartEnd): void {
        const reason = "reason" in end ? end.reason : "Its worker ended it";
        open.get(id)?.close(end.how === "lost" ? new LostPartError(reason) : new Error(reason));
      },
    },
  };
}
