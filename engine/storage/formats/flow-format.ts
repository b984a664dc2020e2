import { isDeepStrictEqual } from "node:util";
import type { Flow } from "../../../shared/flow.ts";
import { toVersion2 } from "./flow-version-2.ts";
import { StoredFormat } from "./stored-format.ts";

/** Of a flow wherever it is stored: in its file, a draft or the history. */
export const flowFormat = new StoredFormat<Flow>([toVersion2]);

/** The oldest version in which a flow means what it does now. Its file says that one, so a save seldom changes the line. */
export function oldestVersionOf(flow: Flow): number {
  let version = 1;
  while (!isDeepStrictEqual(flowFormat.upgrade(flow, version, flow.name), flow)) version++;
  return version;
}
