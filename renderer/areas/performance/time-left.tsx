import type { RunRecord } from "../../../shared/run-record.ts";
import { describeProgress, formatDuration } from "../../../shared/run-words.ts";
import { usually } from "./use-past.ts";

/** By how far the sources have come or, where they cannot say, by how long the flow's past runs took. */
export function TimeLeft({ run, past }: { run: RunRecord; past: RunRecord[] }) {
  const { progress, elapsed } = run;
  const usual = run.retryOf === undefined ? usually(past, (each) => each.elapsed) : undefined;
  const left = (usual ?? 0) - elapsed;
  const byPast =
    left > 0
      ? `about ${formatDuration(Math.ceil(left / 1000) * 1000)} left, going by past runs`
      : usual && `longer than its usual ${formatDuration(usual)}`;
  const words = (progress ? describeProgress(run).reverse() : [formatDuration(elapsed), byPast])
    .filter(Boolean)
    .join(" · ");
  return (
    <span className="time-left" role="group" aria-label="Time left" title={words}>
      {(progress || left > 0) && (
        <progress className="thin-progress" aria-label="Part done" value={progress?.fraction ?? elapsed / usual!} />
      )}
      <span className="truncate">{words}</span>
    </span>
  );
}
