import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathWithin } from "../../base/system/paths.ts";
import { filesUnder } from "../../kettle/migration/tree.ts";
import { keepingCheckpoints } from "../../storage/checkpoints/follow-flows.ts";
import { identifyFlow, placeFlow, refreshFlow } from "../../storage/identity/flow-identity.ts";
import { withEdits } from "../../storage/repositories/edits.ts";
import type { Change, Repository } from "../../storage/repositories/repository.ts";
import { versionOf } from "../../storage/repositories/repository.ts";
import { readTests, TEST_SUFFIX, testFileOf } from "../../storage/step-tests/test-file.ts";

/** The flow that a test file is for. One that does not open is taken for that of the moved flow beside it. */
function flowOfTests(file: string, moved: Iterable<string>): string | undefined {
  try {
    return readTests(file).flowFile;
  } catch {
    return [...moved].find((flow) => testFileOf(flow) === file);
  }
}

/** Tests beside a flow move with it, and those that name it get its new path. `moves` maps old files to new. */
function testChanges({ kind, root }: Repository, moves: Map<string, string>): Change[] {
  if (kind !== "folder" || moves.size === 0) return [];
  return filesUnder(root, () => {})
    .filter((file) => file.endsWith(TEST_SUFFIX))
    .flatMap((file) => {
      const flow = flowOfTests(file, moves.keys()) ?? "";
      const movedFlow = moves.get(flow);
      if (movedFlow === undefined) return [];
      const moved = testFileOf(flow) === file ? testFileOf(movedFlow) : file;
      const bytes = readFileSync(file);
      const text = relative(dirname(moved), movedFlow).replaceAll("\\", "/");
      return {
        path: pathWithin(root, moved),
        from: moved === file ? undefined : pathWithin(root, file),
        content: withEdits(bytes, [{ at: ["flow"], text }]),
        expected: versionOf(bytes),
      };
    });
}

/**
 * Applies changes that move or rewrite flows and leave what they do. Their runs, set-aside rows, checkpoints,
 * breakpoints and tests stay theirs.
 */
export async function applyRenaming(repository: Repository, changes: Change[]): Promise<void> {
  const fileOf = (path: string) => join(repository.root, path);
  const rewritten = new Map(changes.map(({ path, from = path }) => [fileOf(from), fileOf(path)]));
  const moves = new Map([...rewritten].filter(([from, to]) => from !== to));
  const identities = [...moves].map(([from, to]) => ({ identity: identifyFlow(from), to }));
  await keepingCheckpoints(rewritten, async () => {
    await repository.apply([...changes, ...testChanges(repository, moves)]);
    for (const { identity, to } of identities) placeFlow(identity, to);
    // A rewritten file is a new one to the system, and must be known again if another program moves it.
    for (const [from, to] of rewritten) if (from === to) refreshFlow(to);
  });
}
