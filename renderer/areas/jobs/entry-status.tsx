import { formatBriefly, formatCount, formatDuration, nounFor } from "../../../shared/run-words.ts";
import { useRun } from "../../state/runs/store.ts";
import { Badge, Icon, toastError } from "../../controls/basics/index.ts";
import { openChild } from "./open-child.tsx";
import { elapsedOf, rowsSoFar, visitsOf, visitStates } from "./visit-words.ts";
import "./jobs.css";

/** How an entry's latest visit went, on its card. */
export function EntryStatus({ name }: { name: string }) {
  const run = useRun();
  const visits = visitsOf(run, name).filter(({ state }, index, all) => state !== "skipped" || index === all.length - 1);
  const visit = visits.at(-1);
  if (!run || !visit) return null;
  const { label, icon, colour } = visitStates[visit.state];
  const rows = rowsSoFar(run, name);
  const time = visit.state === "skipped" ? [] : [formatDuration(elapsedOf(visit))];
  const first = rows > 0 && visit.state !== "failure" ? `${formatBriefly(rows)} ${nounFor(rows, "row")}` : label;
  const hasRuns = visits.some(({ runs }) => runs.length > 0);
  return (
    <div className="card-figures entry-status" data-state={run.steps[name]?.state}>
      <span style={{ color: `var(${colour})` }}>
        <Icon name={icon} size={12} />
      </span>
      <span
        className="truncate"
        title={visit.error ?? (visit.state === "skipped" ? "An earlier run got past it" : label)}
      >
        {[first, ...time].join(" · ")}
      </span>
      {visits.length > 1 && (
        <Badge title={visit.attempt > 1 ? `Attempt ${visit.attempt}` : `It ran ${formatCount(visits.length)} times`}>
          ×{formatBriefly(visits.length)}
        </Badge>
      )}
      {hasRuns && (
        <button
          type="button"
          className="nodrag"
          aria-label={`Open the run of ${name}`}
          title="Open its run"
          onClick={() => openChild(run.id, name).catch(toastError)}
        >
          <Icon name="square-arrow-out-up-right" size={12} />
        </button>
      )}
    </div>
  );
}
