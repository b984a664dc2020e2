import type { ReactNode } from "react";
import { useState } from "react";
import type { OfferedRemedy, OpenCause, Rerun } from "../../../shared/rejects.ts";
import { describeReruns, MAY_BE_MISPLACED, MAY_BE_OLDER } from "../../../shared/rejects.ts";
import { counted, formatCount } from "../../../shared/run-words.ts";
import { useActiveDocument } from "../../state/flows/store.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { Button, Icon, IconButton, toastError } from "../../controls/basics/index.ts";
import { applyRemedy, exportForSenders, exportRows, retry, runWholeFlow, setRowsAside, settleRows } from "./actions.ts";
import { startLabel } from "../../state/runs/start-label.ts";
import type { ShownAdvice } from "./use-advice.ts";
import { onBoard } from "../../server.ts";

const MOST_REMEDIES = 3;

function Bar({ icon, text, children }: { icon: string; text: string; children?: ReactNode }) {
  return (
    <div className="run-bar cause-bar" data-icon={icon}>
      <Icon name={icon} size={16} />
      <p>{text}</p>
      {children}
    </div>
  );
}

function findingText({ cures, message }: OfferedRemedy, { waiting }: OpenCause): string {
  if (cures === 1) return `Values like ${waiting === 1 ? "this one" : "one of these"} ${message}.`;
  if (cures < waiting) return `${formatCount(cures)} of ${counted(waiting, "value")} ${message}.`;
  return `These ${counted(cures, "value")} ${message}.`;
}

const remedyText = (remedy: OfferedRemedy, cause: OpenCause) =>
  [
    findingText(remedy, cause),
    remedy.caveat,
    onBoard && "Edit them here, or mend the flow in the designer, and then retry.",
  ]
    .filter(Boolean)
    .join(" ");

function situation(run: ShownRun, cause: OpenCause, editable: boolean): string {
  const { fate, waiting, rows, retried, finished, "failed-again": failedAgain } = cause;
  if (fate === "stopped-run") return "This row stopped the run.";
  if (fate === "flagged") return `${counted(rows, "row")} kept here to look at. A check takes no row out of the data.`;
  if (fate === "sent-on") return `${counted(rows, "row")} went down the error hop.`;
  if (cause.retrying && cause.uncertain > 0) return `${counted(cause.uncertain, "row")} being retried.`;
  if (run.active) return `${counted(rows, "row")} set aside so far.`;
  if (!finished) return `${counted(rows, "row")} set aside. The run did not finish, so there is nothing to retry.`;
  if (waiting === 0 && failedAgain > 0)
    return `${formatCount(failedAgain)} of ${counted(rows, "row")} failed again. They are in the run that retried them.`;
  if (waiting === 0) return `${counted(retried, "row")} retried.`;
  if (cause.code === MAY_BE_OLDER)
    return `A later row with the same key may already have changed the table, so check it and then retry again to write ${waiting === 1 ? "this row" : `these ${counted(waiting, "row")}`} anyway.`;
  if (cause.code === MAY_BE_MISPLACED)
    return "The edited values do not match what was read. Check that each is in its field, and then retry again to load them as they are.";
  const how = onBoard ? " Edit values here, then retry." : " Edit values here or the step’s settings, then retry.";
  return `${counted(waiting, "row")} set aside.${editable ? how : ""}`;
}

function curedText(cured: number, { waiting }: OpenCause): string {
  if (waiting === 1) return "This row no longer fails for this cause.";
  if (cured === waiting) return `These ${counted(cured, "row")} no longer fail for this cause.`;
  return `This cause is cured for ${formatCount(cured)} of ${counted(waiting, "row")}.`;
}

interface CauseBarProps {
  run: ShownRun;
  cause: OpenCause;
  causes: OpenCause[];
  advice: ShownAdvice;
}

/** Stands in the way of a retry that might load rows twice. */
function RerunBar({ cause, rerun }: { cause: OpenCause; rerun: Rerun }) {
  const when = startLabel(rerun);
  const settle = (state: "waiting" | "retried") => settleRows("settleRerun", cause, state).catch(toastError);
  if (rerun.certain) {
    const text = `The run of ${when} read the same files, so it has loaded these rows or set them aside again.`;
    return <Bar icon="triangle-alert" text={text} />;
  }
  return (
    <Bar icon="triangle-alert" text={`${describeReruns(rerun, startLabel)}. Look whether it loaded these rows.`}>
      <Button onClick={() => settle("retried")}>It loaded them</Button>
      <Button onClick={() => settle("waiting")}>It did not</Button>
    </Bar>
  );
}

function Exports({ cause, flow }: { cause: OpenCause; flow: string }) {
  if (onBoard) {
    const address = `board/rejected.csv?run=${cause.run}&cause=${cause.id}`;
    return (
      <a
        className="icon-button"
        href={address}
        download={`${flow}-rejected.csv`}
        aria-label="Export these rows"
        title="Export these rows"
      >
        <Icon name="download" />
      </a>
    );
  }
  return (
    <span className="cause-exports">
      <IconButton
        icon="reply"
        label="Export a workbook for each sender"
        onClick={() => exportForSenders(cause).catch(toastError)}
      />
      <IconButton icon="download" label="Export these rows" onClick={() => exportRows(cause, flow).catch(toastError)} />
    </span>
  );
}

/** What became of a cause's rows, and what can be done about them. */
export function CauseBar({ run, cause, causes, advice }: CauseBarProps) {
  const { remedies, whyNoRetry, derived = [] } = advice;
  const [chosen, setChosen] = useState<OfferedRemedy[]>([]);
  const step = useActiveDocument()?.flow.steps.find(({ name }) => name === advice.step);
  const setsAside = step?.onError === "set-aside";
  // Rows cannot be tried on a step that writes, so there the remedies that are in its settings must tell.
  const applied = chosen.filter(({ settings = {} }) =>
    Object.entries(settings).every(([key, value]) => JSON.stringify(value) === JSON.stringify(step?.settings[key])),
  );
  // Only a retry takes an edit, and one may be made before it is known that there can be none.
  const hasVainEdits = whyNoRetry !== undefined && cause.edits > 0;
  const cured =
    (hasVainEdits ? 0 : advice.cured) ??
    Math.min(
      cause.waiting,
      applied.reduce((rows, { cures }) => rows + cures, 0),
    );
  const sameStep = causes.filter(
    (other) => other.run === cause.run && other.step === cause.step && other.fate === "set-aside",
  );
  const [waiting, uncertain] = (["waiting", "uncertain"] as const).map((state) =>
    sameStep.reduce((rows, other) => rows + other[state], 0),
  );
  const isWaiting = cause.fate === "set-aside" && cause.finished && waiting > 0 && !run.active;
  const retriable = isWaiting && !cause.rerun;
  const [best, ...others] = cured < cause.waiting ? remedies.slice(0, MOST_REMEDIES) : [];

  // Remedies for the same finding are a choice that only the user can make.
  const isAlternative = ({ message }: OfferedRemedy) => message === best.message;
  const remedyButton = (remedy: OfferedRemedy) =>
    !onBoard && (
      <Button
        key={`${remedy.step} ${remedy.label}`}
        icon="wand-sparkles"
        onClick={() => {
          applyRemedy(remedy.step ?? advice.step!, remedy);
          if (remedy.settings) setChosen([...applied, remedy]);
        }}
      >
        {remedy.step ? `${remedy.label} in ${remedy.step}` : remedy.label}
      </Button>
    );
  const settle = (state: "waiting" | "retried") => settleRows("settleUncertain", cause, state).catch(toastError);
  const text =
    cured > 0 && cause.code !== MAY_BE_MISPLACED
      ? curedText(cured, cause)
      : situation(run, cause, advice.editable && !advice.awaited);
  const edits = causes.reduce((all, other) => all + (other.run === cause.run ? other.edits : 0), 0);
  return (
    <div className="cause-bars">
      <Bar
        icon={best ? "lightbulb" : cured > 0 && cause.code !== MAY_BE_MISPLACED ? "check" : "info"}
        text={best ? `${cured > 0 ? `${text} ` : ""}${remedyText(best, cause)}` : text}
      >
        {best && [best, ...others.filter(isAlternative)].map(remedyButton)}
        {cause.fate === "stopped-run" && step && !setsAside && !onBoard && (
          <Button onClick={() => setRowsAside(step.name)}>Set such rows aside</Button>
        )}
        {retriable && !whyNoRetry && !advice.awaited && (
          <Button
            variant="primary"
            icon="rotate-cw"
            title={`Sends on the ${counted(waiting, "row")} that ${advice.step} set aside`}
            onClick={() => retry(cause, run.id).catch(toastError)}
          >
            Retry rows
          </Button>
        )}
        <Exports cause={cause} flow={run.name} />
      </Bar>
      {others
        .filter((remedy) => best.cures < cause.waiting && !isAlternative(remedy))
        .map((remedy) => (
          <Bar key={remedy.label} icon="lightbulb" text={remedyText(remedy, cause)}>
            {remedyButton(remedy)}
          </Bar>
        ))}
      {retriable && cause.edits > 0 && derived.length > 0 && (
        <Bar
          icon="triangle-alert"
          text={`A retry starts at ${advice.step}, and does not work out ${derived.join(", ")} again. Edit any that depend on what you changed.`}
        />
      )}
      {retriable && whyNoRetry && (
        <Bar
          icon="triangle-alert"
          text={`These rows cannot be retried by themselves: ${whyNoRetry}. ${advice.instead ?? "A full run reads the source again, so mend the values there or change the step"}.`}
        >
          {!onBoard && !advice.instead && (
            <Button icon="play" onClick={() => runWholeFlow(advice.repeatedBy, edits).catch(toastError)}>
              Run the whole flow
            </Button>
          )}
        </Bar>
      )}
      {isWaiting && cause.rerun && <RerunBar cause={cause} rerun={cause.rerun} />}
      {uncertain > 0 && !run.active && !cause.retrying && (
        <Bar
          icon="triangle-alert"
          text={`A retry of ${counted(uncertain, "row")} was interrupted. Look at what reached the target.`}
        >
          <Button onClick={() => settle("retried")}>They were loaded</Button>
          <Button onClick={() => settle("waiting")}>They were not</Button>
        </Bar>
      )}
    </div>
  );
}
