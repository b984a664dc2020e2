import { describeProgress, describeState, formatDuration } from "../../../shared/run-words.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { useRun, useStarting } from "../../state/runs/store.ts";
import { FixButtons } from "../problems/fix-buttons.tsx";
import "./runs.css";

function describe(run: ShownRun): string {
  const { error } = run;
  if (run.active) return [describeState(run), ...describeProgress(run)].join(" · ");
  if (error) return [describeState(run), error.step, error.message].filter(Boolean).join(": ");
  return `${describeState(run)} · ${formatDuration(run.elapsed)}`;
}

export function RunStatus() {
  const shown = useRun();
  const starting = useStarting();
  const run = starting && !shown?.active ? undefined : shown;
  const text = run ? describe(run) : starting ? "Starting" : "Ready";
  return (
    // While the figures move, a screen reader would speak of nothing else.
    <div
      role="status"
      aria-live={run?.state === "running" ? "off" : "polite"}
      className="run-status"
      data-state={run?.state}
    >
      {run?.active && run.progress && (
        <progress className="thin-progress" aria-label="Progress" value={run.progress.fraction} />
      )}
      <span className="truncate" title={text}>
        {text}
      </span>
      <FixButtons step={run?.error?.step} fixes={run?.error?.fixes} />
    </div>
  );
}
