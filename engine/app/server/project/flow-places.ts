import { join } from "node:path";
import { firstFlowId, newSeed } from "../../../storage/identity/flow-identity.ts";
import type { FlowPlace, ServerStore } from "../../../storage/server/store.ts";

/** Pairs the paths that are new with the flows that have gone. A sign that several of those have proves nothing. */
function findMoves(added: Map<string, string[]>, gone: FlowPlace[]): Map<string, FlowPlace> {
  const moves = new Map<string, FlowPlace>();
  const left = new Set(gone);
  const most = Math.max(0, ...[...added.values()].map((signs) => signs.length));
  for (let rank = 0; rank < most && left.size > 0; rank++) {
    for (const [path, { [rank]: sign }] of added) {
      if (moves.has(path) || sign === undefined) continue;
      const former = [...left].filter(({ signs }) => signs.includes(sign));
      if (former.length !== 1) continue;
      moves.set(path, former[0]);
      left.delete(former[0]);
    }
  }
  return moves;
}

/**
 * Notes in a cluster's store where each flow of the project is now, given their signs by path. Gives their seeds by path,
 * which are the same on every server.
 */
export function placeFlows({ sql, flowPlaces }: ServerStore, root: string, present: Map<string, string[]>) {
  return sql.transaction(async () => {
    const stored = await flowPlaces.select();
    const byPath = new Map(stored.map((place) => [place.path, place]));
    const moves = findMoves(
      new Map([...present].filter(([path]) => !byPath.has(path))),
      stored.filter(({ path }) => !present.has(path)),
    );
    const taken = new Set(stored.map(({ seed }) => firstFlowId(seed)));
    const seeds = new Map<string, string>();
    for (const [path, signs] of present) {
      const known = byPath.get(path);
      const seed = (known ?? moves.get(path))?.seed ?? newSeed(join(root, path), taken);
      if (known?.signs.join() !== signs.join()) await flowPlaces.put({ seed, path, signs }, "seed");
      seeds.set(path, seed);
    }
    return seeds;
  });
}
