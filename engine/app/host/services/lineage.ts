import { existingRepository } from "../../../storage/repositories/open-repository.ts";
import { isTrusted } from "../../../storage/user/trust.ts";
import { projectLineage } from "../../lineage/project.ts";
import { skipParserOptimising } from "../../lineage/sql/parser.ts";

export type LineageService = ReturnType<typeof createLineageService>;

export default function createLineageService() {
  skipParserOptimising();
  return {
    lineage: async (root: string, connect: boolean) =>
      projectLineage(existingRepository(root), { connect: connect ? isTrusted : undefined }),
  };
}
