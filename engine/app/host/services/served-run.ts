import type { Remote } from "../../../../shared/channel.ts";
import type { PinnedVersion } from "../../../storage/repositories/pinned-version.ts";
import { pinVersion } from "../../../storage/repositories/pinned-version.ts";
import { parseFlow } from "../../../storage/repositories/flow-file.ts";
import { parseProject } from "../../../storage/repositories/project-format.ts";
import type { Supervisor } from "../../runs/executor.ts";
import createRunService from "./run.ts";

export type ServedRunService = ReturnType<typeof createService>;

/** One run for a server, which starts this process ahead of the request. */
export default function createService(server: Remote<Supervisor>, serverGone: AbortSignal) {
  // A signal for the server may reach its whole process group. The server decides what happens to its runs.
  process.on("SIGTERM", () => {});
  // The first file that is parsed takes far longer than the next.
  parseProject("samovar: 1");
  parseFlow("samovar: 1\nsteps: [{ name: A, type: dummy }]", "warm.transform.yaml");
  return {
    ...createRunService(server, serverGone),
    prepare(version: PinnedVersion, secrets: Record<string, string>) {
      pinVersion(version);
      Object.assign(process.env, secrets);
    },
  };
}
