import { existingRepository } from "../../../storage/repositories/open-repository.ts";
import { projectLineage } from "../../lineage/project.ts";

export type LineageService = ReturnType<typeof createLineageService>;

export default function createLineageService() {
  return { lineage: async (root: string, connect: boolean) => projectLineage(existingRepository(root), { connect }) };
}
