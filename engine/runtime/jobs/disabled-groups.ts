import type { Problem } from "../../../shared/analysis.ts";
import type { Flow } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { groupOf } from "../../../shared/groups.ts";

/**
 * A branch ends at a disabled group, which is said. A join that would go on without that branch refuses the job, as
 * what follows it expects the work of all its branches.
 */
export function disabledGroupProblems(flow: Flow, runs: (entry: string) => boolean): Problem[] {
  const enabled = flow.hops.filter(({ disabled }) => !disabled);
  const fromIdle = enabled.filter(({ from }) => !runs(from));
  const isJoin = (name: string) => flow.steps.some((entry) => entry.name === name && entry.type === "join");
  return enabled.flatMap(({ from, to }): Problem[] => {
    const group = runs(from) ? groupOf(flow, to) : undefined;
    if (!group?.disabled) return [];
    const cause = `the group "${group.name}" is disabled`;
    const cutOff = reachable(fromIdle, to, "downstream").add(to);
    const gaps = fromIdle.filter((hop) => cutOff.has(hop.from) && runs(hop.to) && isJoin(hop.to));
    if (gaps.length === 0)
      return [{ severity: "warning", step: from, message: `The branch to "${to}" ends here, as ${cause}` }];
    return gaps.map((gap) => ({
      severity: "error",
      step: gap.to,
      message: `It would go on without "${gap.from}", as ${cause}. Disable this entry too or, to go on without that work, the hop from "${gap.from}"`,
    }));
  });
}
