import { describeWithEnvironment } from "../../../shared/run-words.ts";
import { Button, Icon } from "../../controls/basics/index.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { useChangesSinceRun } from "../../state/runs/changes.ts";
import { startLabel } from "../../state/runs/start-label.ts";
import { showRun, useLiveRun, useRun } from "../../state/runs/store.ts";
import "./runs.css";

/** Says which run the canvas shows, where that is not plain: what it was given, and whether it ran this version. */
export function RunSummary() {
  const [run, live, changes] = [useRun(), useLiveRun(), useChangesSinceRun()];
  if (!run) return null;
  const values = describeWithEnvironment(run.values);
  const isChild = run.entry !== undefined;
  const isOutdated = Boolean(changes?.outdated.length);
  const hidden = live?.id === run.id ? undefined : live;
  if (!values && !isChild && !isOutdated && !hidden) return null;
  const parts = [
    `Run of ${startLabel(run)}`,
    isChild && `started by ${run.entry}`,
    run.resultRow && `result row ${run.resultRow}`,
    values,
  ];
  const text = parts.filter(Boolean).join(" · ");
  return (
    <section className="run-summary" aria-label="About this run">
      <Icon name="history" size={12} />
      <p className="truncate" title={text}>
        {text}
      </p>
      {isOutdated && (
        <Button variant="quiet" icon="triangle-alert" className="is-outdated" onClick={() => runCommand("run.compare")}>
          Another version ran
        </Button>
      )}
      {hidden && (
        <Button variant="quiet" icon="play" onClick={() => showRun(hidden)}>
          Show the live run
        </Button>
      )}
      {isChild && (
        <Button variant="quiet" icon="corner-left-up" onClick={() => runCommand("job.open-parent")}>
          Back
        </Button>
      )}
    </section>
  );
}
