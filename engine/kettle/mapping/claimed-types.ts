import type { FlowKind } from "../../../shared/flow.ts";
import type { StepMapping } from "./mapping.ts";

/** By type id in small letters, the Kettle steps and entries that plugins have claimed. */
export const claimedTypes: Record<FlowKind, Map<string, StepMapping>> = { transformation: new Map(), job: new Map() };
