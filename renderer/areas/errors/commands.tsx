import { formatCount } from "../../../shared/run-words.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import type { ShownRun } from "../../state/runs/store.ts";
import { useRun } from "../../state/runs/store.ts";
import { Badge } from "../../controls/basics/index.ts";
import { useCauses } from "./use-causes.ts";

const badge = (count: number) => (count > 0 ? <Badge tone="danger">{formatCount(count)}</Badge> : null);

/** The tab of a retry also lists the rows that still wait in the runs before it. */
function CountAfterRetry({ run }: { run: ShownRun }) {
  const earlier = useCauses(run).answer?.causes.filter((cause) => cause.run !== run.id && !cause.retrying) ?? [];
  return badge(earlier.reduce((rows, { waiting, uncertain }) => rows + waiting + uncertain, run.rejectedRows));
}

function ErrorCount({ tab }: { tab: string }) {
  const run = useRun();
  if (tab !== "Errors" || !run) return null;
  return run.retryOf ? <CountAfterRetry key={run.id} run={run} /> : badge(run.rejectedRows);
}

registerBadge("bottom-tab", ErrorCount);
