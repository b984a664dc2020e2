import type { Renamed, RepositoriesApi } from "../../../shared/api/repositories.ts";
import { compareFlows } from "../flows/compare.ts";
import { flowOfBytes } from "../flows/load-flow.ts";
import { locate } from "../../storage/repositories/locate.ts";
import { renameConnectionUses } from "../../sdk/references.ts";
import { readRevision, restore } from "../../storage/repositories/repository.ts";
import type { HostContext } from "./context.ts";
import { keptService } from "./kept-service.ts";
import type { RepositoryService } from "./services/repository.ts";
import { checkName } from "./stored-flows.ts";
import type { LineageService } from "./services/lineage.ts";

export function repositoriesApi({ processes, emit }: HostContext): RepositoriesApi {
  const service = keptService<RepositoryService>(processes, "repository");
  const tracer = keptService<LineageService>(processes, "lineage");
  let isConnecting = false;
  async function announce(root: string, work: Promise<Renamed>): Promise<Renamed> {
    const renamed = await work;
    emit("renamedInRepository", root, renamed);
    return renamed;
  }
  return {
    searchFlows: (root, text) => service.get().searchFlows(root, text),
    async lineage(root, connect) {
      // A server that does not answer must not hold up the next map.
      if (isConnecting) tracer.kill();
      isConnecting = connect;
      return tracer.get().lineage(root, connect);
    },
    callersOf: (root, file) => service.get().callersOf(root, file),
    moveFlow: (root, from, to) => announce(root, service.get().moveFlow(root, from, to)),
    moveDirectory: async (root, from, to) =>
      announce(root, service.get().moveDirectory(root, from, checkName(to).join("/"))),
    renameConnection: (root, from, to) => announce(root, service.get().renameConnection(root, from, to)),
    copyRepository: (from, to) => service.get().copyRepository(from, to),
    renameConnectionUses,
    compareFlows,
    async revisions(file) {
      const { repository, path } = locate(file);
      return repository.revisions(path);
    },
    async readRevision(file, id) {
      const { repository, path } = locate(file);
      return flowOfBytes(await readRevision(repository, path, id), file);
    },
    async restoreRevision(file, id, expected) {
      const { repository, path } = locate(file);
      await restore(repository, path, id, expected);
    },
  };
}
