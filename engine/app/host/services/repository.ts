import { copyRepository } from "../../flows/copy.ts";
import { existingRepository, openRepository } from "../../../storage/repositories/open-repository.ts";
import { moveDirectory, moveFlow, renameConnection } from "../../flows/rename.ts";
import { searchFlows } from "../../flows/search.ts";
import { pathWithin } from "../../../base/system/paths.ts";
import { callersOf } from "../../flows/callers.ts";

const MOST_MATCHES = 200;

export type RepositoryService = ReturnType<typeof createRepositoryService>;

/** The work that reads every flow of a repository. None of it runs a flow. */
export default function createRepositoryService() {
  return {
    searchFlows: async (root: string, text: string) => searchFlows(existingRepository(root), text, MOST_MATCHES),
    callersOf: async (root: string, file: string) => callersOf(existingRepository(root), file),
    moveFlow: async (root: string, from: string, to: string) =>
      moveFlow(existingRepository(root), pathWithin(root, from), pathWithin(root, to)),
    moveDirectory: async (root: string, from: string, to: string) => moveDirectory(existingRepository(root), from, to),
    renameConnection: async (root: string, from: string, to: string) =>
      renameConnection(existingRepository(root), from, to),
    copyRepository: async (from: string, to: string) => copyRepository(existingRepository(from), openRepository(to)),
  };
}
