import type { ComponentProps } from "react";
import { useState } from "react";
import { troubledChecks } from "../../../shared/checks.ts";
import type { OpenCause } from "../../../shared/rejects.ts";
import { describeCause, isOpen } from "../../../shared/rejects.ts";
import { describeState, formatCount } from "../../../shared/run-words.ts";
import { selectStep, showBottomTab } from "../../state/flows/store.ts";
import { ChildErrors } from "../jobs/child-errors.tsx";
import type { ShownRun } from "../../state/runs/store.ts";
import { presentName, useChangesSinceRun } from "../../state/runs/changes.ts";
import { useRun } from "../../state/runs/store.ts";
import { Badge, Button, Empty } from "../../controls/basics/index.ts";
import { CauseBar } from "./cause-bar.tsx";
import { CauseRows } from "./cause-rows.tsx";
import { CheckResults, ChecksButton } from "./check-results.tsx";
import { FixButtons } from "../problems/fix-buttons.tsx";
import "./errors.css";
import { endBranchOnNo } from "./actions.ts";
import { useAdvice } from "./use-advice.ts";
import { useCauses } from "./use-causes.ts";
import { onBoard } from "../../server.ts";

const CHECKS = "checks";

const keyOf = ({ run, id }: OpenCause) => `${run} ${id}`;

function CauseButton({ cause, chosen, onChoose }: { cause: OpenCause; chosen: boolean; onChoose(): void }) {
  const { step, example, rows, retried, uncertain } = cause;
  const title = describeCause(cause);
  return (
    <button type="button" className="cause" aria-current={chosen} title={title} onClick={onChoose}>
      <strong>{title}</strong>
      <Badge
        tone={
          retried === rows
            ? "accent"
            : cause.fate === "flagged" || (uncertain > 0 && !cause.retrying)
              ? "warning"
              : "danger"
        }
      >
        {formatCount(retried === rows ? rows : rows - retried)}
        {retried === rows ? " retried" : !isOpen(cause) && cause["failed-again"] > 0 && " failed again"}
      </Badge>
      <span className="truncate muted">{example === undefined ? step : `${step} · “${example}”`}</span>
    </button>
  );
}

function NoRows({ run }: { run: ShownRun }) {
  const changes = useChangesSinceRun();
  const { error } = run;
  const children = run.kind === "job" && <ChildErrors run={run} />;
  if (!error && children && run.rejectedRows > 0) {
    return (
      <Empty icon="circle-alert" title="Rows failed in flows that this job ran">
        <p>Open a run to see its rows, mend them and retry.</p>
        {children}
      </Empty>
    );
  }
  if (!error) {
    const title = run.active
      ? "No row has failed so far"
      : run.retryOf && run.state === "success"
        ? "Every retried row went through"
        : "No row failed";
    return <Empty icon="circle-check" title={title} />;
  }
  const step = error.step && presentName(error.step, changes);
  const saidNo = run.visits?.findLast(({ entry }) => entry === error.step)?.state === "no";
  return (
    <Empty icon="circle-x" title={error.step === undefined ? describeState(run) : `${error.step} failed`}>
      <p>{error.message}</p>
      {(step !== undefined || error.step === undefined) && <FixButtons step={step} fixes={error.fixes} />}
      {saidNo && step && !onBoard && <Button onClick={() => endBranchOnNo(step)}>Let a no end its branch</Button>}
      {step !== undefined && <Button onClick={() => selectStep(step)}>Show the {children ? "entry" : "step"}</Button>}
      <Button onClick={() => showBottomTab("Log")}>Show the log</Button>
      {children}
    </Empty>
  );
}

function CauseView(props: Omit<ComponentProps<typeof CauseBar>, "advice">) {
  const advice = useAdvice(props.cause, props.run.active);
  return (
    <div className="run-panel">
      <CauseBar {...props} advice={advice} />
      <CauseRows step={advice.step} cause={props.cause} editable={advice.editable} />
    </div>
  );
}

function RunErrors({ run }: { run: ShownRun }) {
  const [chosenKey, setChosenKey] = useState<string>();
  const { checks = [] } = run;
  const { answer, error } = useCauses(run);
  if (error) return <Empty icon="circle-alert" title={error} />;
  if (!answer) return null;
  const { causes } = answer;
  if (causes.length === 0 && checks.length === 0) return <NoRows run={run} />;
  const showsChecks = chosenKey === undefined ? troubledChecks(run).length > 0 : chosenKey === CHECKS;
  const chosen = showsChecks ? undefined : (causes.find((cause) => keyOf(cause) === chosenKey) ?? causes.at(0));
  // The largest cause may change during a run, but the one in view should not.
  if (chosenKey === undefined && chosen) setChosenKey(keyOf(chosen));
  return (
    <div className="errors">
      <nav aria-label="Causes">
        {checks.length > 0 && <ChecksButton checks={checks} chosen={!chosen} onChoose={() => setChosenKey(CHECKS)} />}
        {causes.map((cause) => (
          <CauseButton
            key={keyOf(cause)}
            cause={cause}
            chosen={cause === chosen}
            onChoose={() => setChosenKey(keyOf(cause))}
          />
        ))}
      </nav>
      {chosen ? (
        <CauseView key={keyOf(chosen)} run={run} cause={chosen} causes={causes} />
      ) : (
        <CheckResults checks={checks}>
          {run.error && !checks.some(({ outcome }) => outcome === "failed") ? (
            <NoRows run={run} />
          ) : (
            run.kind === "job" && (
              <footer>
                <ChildErrors run={run} />
              </footer>
            )
          )}
        </CheckResults>
      )}
    </div>
  );
}

export function ErrorsPanel() {
  const run = useRun();
  if (run) return <RunErrors key={run.id} run={run} />;
  return (
    <Empty icon="circle-alert" title="No failing rows yet">
      Rows that fail in a run appear here, grouped by cause. To mend and retry them, choose “Set aside” in a step’s
      settings.
    </Empty>
  );
}
