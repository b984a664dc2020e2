import { useCallback } from "react";
import type { RunRecord } from "../../../shared/run-record.ts";
import { counted } from "../../../shared/run-words.ts";
import { host } from "../../host.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { useLatest } from "../../controls/basics/use-latest.ts";
import { Button, toastError } from "../../controls/basics/index.ts";
import { openRun } from "./open-child.ts";

const MOST_SHOWN = 8;

function labelOf({ entry, inputs }: RunRecord): string {
  const given = Object.values(inputs?.parameters ?? {})
    .join(", ")
    .slice(0, 30);
  return given ? `${entry} (${given})` : String(entry);
}

/** A job has no rows of its own. These lead to the runs below it that failed, or had failing rows. */
export function ChildErrors({ run: { id, rejectedRows, state } }: { run: ShownRun }) {
  const { answer } = useLatest(
    useCallback(
      async () => ({ asOf: [rejectedRows, state], runs: await host.childRuns(id) }),
      [id, rejectedRows, state],
    ),
  );
  const troubled = answer?.runs.filter((child) => child.rejectedRows > 0 || child.state === "failure") ?? [];
  return troubled.slice(-MOST_SHOWN).map((child) => (
    <Button key={child.id} icon="square-arrow-out-up-right" onClick={() => openRun(child).catch(toastError)}>
      {labelOf(child)}: {child.state === "failure" ? "failed" : counted(child.rejectedRows, "row")}
    </Button>
  ));
}
