import { troubledChecks } from "../../../shared/checks.ts";
import { formatCount } from "../../../shared/run-words.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import type { ShownRun } from "../../state/runs/store.ts";
import { useRun } from "../../state/runs/store.ts";
import { Badge } from "../../controls/basics/index.ts";
import { useCauses } from "./use-causes.ts";

const badge = (count: number, tone: "danger" | "warning" = "danger") =>
  count > 0 ? <Badge tone={tone}>{formatCount(count)}</Badge> : null;

/** The tab of a retry also lists the rows that still wait in the runs before it. */
function CountAfterRetry({ run }: { run: ShownRun }) {
  const earlier = useCauses(run).answer?.causes.filter((cause) => cause.run !== run.id && !cause.retrying) ?? [];
  return badge(earlier.reduce((rows, { waiting, uncertain }) => rows + waiting + uncertain, run.rejectedRows));
}

function ErrorCount({ tab }: { tab: string }) {
  const run = useRun();
  if (tab !== "Errors" || !run) return null;
  if (run.retryOf) return <CountAfterRetry key={run.id} run={run} />;
  const checks = troubledChecks(run);
  const onlyWarns = run.rejectedRows === 0 && checks.every(({ outcome }) => outcome === "warned");
  return badge(run.rejectedRows || checks.length, onlyWarns ? "warning" : "danger");
}

registerBadge("bottom-tab", ErrorCount);
