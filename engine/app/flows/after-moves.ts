import type { Flow } from "../../../shared/flow.ts";
import { isNativeFlow } from "../../../shared/flow-files.ts";
import { withEdits } from "../../storage/repositories/edits.ts";
import { readFlowBytes } from "../../storage/repositories/locate.ts";
import { flowOfBytes, loadFlow } from "./load-flow.ts";
import { relink } from "./relink.ts";

/** A flow as these moves would rewrite it. Nothing is stored. */
export async function flowAfterMoves(file: string, moves: Map<string, string>): Promise<Flow> {
  const loaded = await loadFlow(file);
  if (!isNativeFlow(file)) return loaded.flow;
  const { edits } = await relink(loaded, { ...loaded, file: moves.get(file) ?? file }, moves);
  return flowOfBytes(Buffer.from(withEdits(await readFlowBytes(file), edits)), file);
}
