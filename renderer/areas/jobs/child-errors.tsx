import { useCallback } from "react";
import type { RunRecord } from "../../../shared/run-record.ts";
import { counted } from "../../../shared/run-words.ts";
import { host } from "../../host.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { useLatest } from "../../controls/basics/use-latest.ts";
import { Button, toastError } from "../../controls/basics/index.ts";
import { childLabel, hasTrouble, openOneOf } from "./open-child.tsx";

const MOST_SHOWN = 4;

/** A job has no rows of its own. These lead to the runs below it that failed, or had failing rows. */
export function ChildErrors({ run: { id, rejectedRows, state } }: { run: ShownRun }) {
  const { answer } = useLatest(
    useCallback(
      async () => ({ asOf: [rejectedRows, state], runs: await host.childRuns(id) }),
      [id, rejectedRows, state],
    ),
  );
  const troubled = answer?.runs.filter(hasTrouble) ?? [];
  const offered = troubled.length > MOST_SHOWN ? troubled.filter((child) => child.state === "failure") : troubled;
  const open = (runs: RunRecord[]) => () => openOneOf(runs).catch(toastError);
  return (
    <>
      {offered.slice(-MOST_SHOWN).map((child) => (
        <Button key={child.id} icon="square-arrow-out-up-right" className="child-button" onClick={open([child])}>
          <span className="truncate">{childLabel(child)}:</span>{" "}
          {child.state === "failure"
            ? "failed"
            : child.rejectedRows > 0
              ? counted(child.rejectedRows, "row")
              : "offending rows"}
        </Button>
      ))}
      {troubled.length > MOST_SHOWN && (
        <Button icon="list" onClick={open(troubled)}>
          All {counted(troubled.length, "run")} with errors…
        </Button>
      )}
    </>
  );
}
