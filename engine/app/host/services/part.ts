import type { Remote } from "../../../../shared/channel.ts";
import { shareState } from "../../../base/shared-state.ts";
import type { PartKind } from "../../../base/threads/parts.ts";
import type { PieceOwner } from "../../../connectors/replication/spread-pieces.ts";
import type { ChildThread, ChildThreadParent } from "../../../runtime/jobs/child-protocol.ts";
import type { PinnedVersion } from "../../../storage/repositories/pinned-version.ts";
import { pinVersion } from "../../../storage/repositories/pinned-version.ts";
import { createChildService } from "../../runs/child-service.ts";
import { partChannel } from "../../runs/part-channel.ts";

export type PartService = ReturnType<typeof createService>;

/** What the worker offers. */
export interface PartWorker {
  send(text: string): void;
  /** Ends once the store has the runs that the part's steps have started. */
  save(): Promise<void>;
}

interface Beginning {
  kind: PartKind;
  version: PinnedVersion;
  secrets: Record<string, string>;
  folder: string;
  threads?: number;
  worker: string;
}

function transformationService(parent: Remote<ChildThreadParent>, worker: PartWorker, beginning: Beginning) {
  const saving = { noteCommit: (commit) => worker.save().then(() => parent.noteCommit(commit)) } as ChildThreadParent;
  const service = createChildService(Object.setPrototypeOf(saving, parent));
  return {
    ...service,
    async run(task) {
      const message = `Runs on the worker ${beginning.worker}`;
      if (!["nothing", "error", "minimal"].includes(task.logLevel))
        void parent.log({ time: Date.now(), level: "basic", flow: task.flow.name, message });
      const end = await service.run({ ...task, threads: beginning.threads });
      await worker.save();
      return end;
    },
  } satisfies ChildThread;
}

/** The parts of one run that a worker does, one after another. */
export default function createService(worker: Remote<PartWorker>) {
  // A signal for the worker may reach its whole process group. The worker decides what happens to its parts.
  process.on("SIGTERM", () => {});
  let receive: (text: string) => void;
  return {
    async begin(beginning: Beginning): Promise<void> {
      pinVersion(beginning.version);
      shareState(beginning.folder);
      Object.assign(process.env, beginning.secrets);
      const service = {};
      const send = (text: string) => void worker.$callEvent("send", text);
      const channel = partChannel<ChildThreadParent & PieceOwner>(send, service);
      receive = channel.receive;
      if (beginning.kind === "transformation") {
        Object.assign(service, transformationService(channel.remote, worker, beginning));
        return;
      }
      const { createPieceService } = await import("../../../connectors/replication/spread-pieces.ts");
      Object.assign(service, createPieceService(channel.remote));
    },
    receive: (text: string) => receive(text),
  };
}
