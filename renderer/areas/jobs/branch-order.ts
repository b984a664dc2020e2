import type { Flow, Hop } from "../../../shared/flow.ts";
import { orderedBranches, SUCCESS } from "../../../shared/job.ts";
import { editFlow } from "../../state/flows/store.ts";

const isSame = (one: Hop) => (other: Hop) =>
  one.to === other.to && (one.output ?? SUCCESS) === (other.output ?? SUCCESS);

/** Where a hop stands among its entry's branches, from 1. Nothing if its order plays no part. */
export function placeOfBranch(flow: Flow, hop: Hop): { place: number; count: number } | undefined {
  const branches = orderedBranches(flow, hop.from);
  const place = branches.findIndex(isSame(hop)) + 1;
  return place > 0 ? { place, count: branches.length } : undefined;
}

export function moveBranch(hop: Hop, place: number): void {
  editFlow((flow) => {
    const branches = orderedBranches(flow, hop.from);
    const [from, to] = [branches.find(isSame(hop))!, branches[place - 1]].map((each) => flow.hops.indexOf(each));
    if (from !== to) flow.hops.splice(to, 0, ...flow.hops.splice(from, 1));
  });
}
