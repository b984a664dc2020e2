import type { Problem } from "../../../shared/analysis.ts";
import type { Flow, Hop } from "../../../shared/flow.ts";
import { dependencies, reachable } from "../../../shared/graph.ts";
import { groupOf } from "../../../shared/groups.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import type { TableWrite } from "../../sdk/environment/run-scope.ts";
import { accountingOf } from "../../sdk/plan-traits.ts";
import type { FlowPlan, FlowPlanOptions, PlannedStep } from "./plan.ts";
import { tablesOf } from "./planned-writes.ts";

const isAmong = (writes: TableWrite[], { connection, table }: Pick<TableWrite, "connection" | "table">) =>
  writes.some((write) => write.connection === connection && mayBeSameTable(write.table, table));

/** How a step would lose data if it were given only some of its rows. */
function lossAt(planned: PlannedStep, emptied: TableWrite[]): string | undefined {
  const { plan, step } = planned;
  if (!plan) return undefined;
  if (plan.whyAllRows) return plan.whyAllRows;
  if (plan.kind === "sink" && plan.whyNoRetry) return plan.whyNoRetry;
  if (plan.tableRows === "deletes" || step.type === "synchronize-table") return "deletes rows";
  const refilled = tablesOf(planned).find((write) => isAmong(emptied, write));
  if (refilled) return `fills ${refilled.table}, which this flow empties`;
  const handsOn = plan.effects && (accountingOf(plan) === "delegates" || plan.writes?.includes("unknown"));
  const leaves = step.type === "rows-to-parent" || plan.destination === "result";
  return handsOn || leaves ? "hands its rows to another flow, which may replace data with them" : undefined;
}

/**
 * Where rows that would come from disabled steps are missing from the steps that still run. The run is refused
 * if that would lose data. To disable a hop as well says that those rows are not wanted.
 */
export function partialInputProblems(
  flow: Flow,
  { steps }: FlowPlan,
  { environment, feeds }: FlowPlanOptions,
): Problem[] {
  if (!flow.steps.some(({ disabled }) => disabled)) return [];
  const all = [...steps.values()];
  const enabled = flow.hops.filter(({ to, disabled }) => !disabled && !feeds?.has(to));
  const isOff = (name: string) => steps.get(name)?.active === false;
  const isGap = ({ from, to }: Hop) => isOff(from) && steps.get(to)?.active;
  const betweenIdle = enabled.filter(({ from, to }) => isOff(from) && isOff(to));
  const links = all.flatMap(({ outgoing }) => outgoing);
  const emptied = all.flatMap(tablesOf).filter(({ how }) => how === "empties");
  const causesOf = (name: string) => [name, ...reachable(betweenIdle, name, "upstream")];
  const disabledGroup = (names: string[]) => names.map((name) => groupOf(flow, name)).find((group) => group?.disabled);

  const wouldGetRows = (name: string) =>
    !flow.hops.some(({ to }) => to === name) || enabled.some(({ from, to }) => to === name && !isOff(from));

  /** Names the disabled group or step that holds back the rows of the first of `causes`. */
  function culpritOf(causes: string[]): string | undefined {
    const group = disabledGroup(causes);
    if (group) return `the group "${group.name}"`;
    const single = causes.find((name) => steps.get(name)!.step.disabled);
    return single !== undefined && causes.some(wouldGetRows) ? `"${single}"` : undefined;
  }

  function atGap({ from, to }: Hop, link: "hop" | "wait"): Problem[] {
    const culprit = culpritOf(causesOf(from));
    if (!culprit) return [];
    const gap = `No rows come from "${from}", as ${culprit} is disabled`;
    const cure = link === "hop" ? `disable the hop from "${from}" to "${to}"` : `let "${to}" not wait for "${from}"`;
    const losses = [to, ...reachable(links, to, "downstream")].flatMap((step): Problem[] => {
      const loss = lossAt(steps.get(step)!, emptied);
      const message = `${gap}, and this step ${loss}. To run it without those rows, ${cure}. Otherwise disable this step too`;
      return loss ? [{ severity: "error", step, message }] : [];
    });
    return losses.length > 0 || !disabledGroup(causesOf(from))
      ? losses
      : [{ severity: "warning", step: to, message: gap }];
  }

  /** A step that does not run cannot be planned, so its table is read from its settings. */
  function atIdleWriter({ step, inputs }: PlannedStep): Problem[] {
    const { connection, table } = step.settings;
    if (typeof connection !== "string" || typeof table !== "string" || inputs.length === 0) return [];
    const causes = causesOf(step.name);
    // To disable the writer itself says that its rows are not wanted.
    const culprit = step.disabled && !disabledGroup(causes) ? undefined : culpritOf(causes);
    if (!culprit) return [];
    const own = { connection: environment.fill(connection), table: environment.fill(table) };
    const empties = (other: PlannedStep) => tablesOf(other).filter(({ how }) => how === "empties");
    const message = `This step empties ${own.table}, and "${step.name}" would not fill it, as ${culprit} is disabled. Disable this step too`;
    return all
      .filter((other) => isAmong(empties(other), own))
      .map((other) => ({ severity: "error", step: other.step.name, message }));
  }

  /** A run that succeeds without its last step must not look complete. */
  function atIdleEnd({ step: { name, disabled } }: PlannedStep): Problem[] {
    const group = !disabled && !flow.hops.some(({ from }) => from === name) && disabledGroup(causesOf(name));
    if (!group) return [];
    return [{ severity: "warning", step: name, message: `It does not run, as the group "${group.name}" is disabled` }];
  }

  return [
    ...enabled.filter(isGap).flatMap((hop) => atGap(hop, "hop")),
    ...dependencies({ steps: flow.steps, hops: [] })
      .filter(isGap)
      .flatMap((wait) => atGap(wait, "wait")),
    ...all.filter(({ active }) => !active).flatMap((idle) => [...atIdleWriter(idle), ...atIdleEnd(idle)]),
  ];
}
