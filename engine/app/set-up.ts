import { remoteFileSystem } from "../connectors/remote-files/remote-file-system.ts";
import { provideKettleRules } from "../kettle/set-up.ts";
import { registerBuiltIns } from "../library/built-ins.ts";
import { flowSource } from "../runtime/planning/flow-source.ts";
import { runStarter } from "../runtime/transformations/flow-run.ts";
import { serverFiles } from "../sdk/file-system.ts";
import { flowIds } from "../sdk/flow-ids.ts";

/** Hands the lower layers what they need of the higher ones. Each process and thread calls it first. */
export function setUpEngine(): void {
  registerBuiltIns();
  provideKettleRules();
  serverFiles.provide(remoteFileSystem);
  flowSource.provide({
    load: async (file) => (await import("./flows/load-flow.ts")).loadFlow(file),
    afterMoves: async (file, moves) => (await import("./flows/after-moves.ts")).flowAfterMoves(file, moves),
    format: async (flow) => (await import("../storage/repositories/flow-file.ts")).formatFlow(flow),
    findCalled: async (caller, path) =>
      (await import("../storage/repositories/called-flow.ts")).findChild(caller, path),
  });
  flowIds.provide({
    idOf: async (file) => (await import("../storage/identity/flow-identity.ts")).identifyFlow(file).id,
  });
  runStarter.provide({
    start: async (loaded, options) => new (await import("./runs/run-flow.ts")).Run(loaded, options),
  });
}
