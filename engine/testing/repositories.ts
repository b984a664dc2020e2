import { join } from "node:path";
import type { RepositoryKind } from "../../shared/api/repositories.ts";
import { openRepository } from "../storage/repositories/open-repository.ts";
import { scratch } from "./scratch.ts";

export const repositoryKinds: RepositoryKind[] = ["folder", "sqlite"];

/** A project with these flows, in a scratch folder that has the `data` files. */
export async function repositoryOf(kind: RepositoryKind, files: Record<string, string>, data = {}) {
  const repository = openRepository(join(scratch(data), kind === "sqlite" ? "flows.samovar" : ""));
  const all = Object.entries({ "samovar.yaml": "samovar: 1\n", ...files });
  await repository.apply(all.map(([path, content]) => ({ path, content, expected: null })));
  return {
    repository,
    fileOf: (path: string) => join(repository.root, path),
    read: async (path: string) => (await repository.read(path))?.bytes.toString(),
  };
}
