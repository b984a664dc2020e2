import { useCallback, useEffect, useState } from "react";
import type { Pause } from "../../../shared/debug.ts";
import type { Flow, Settings } from "../../../shared/flow.ts";
import type { OfferedRemedy } from "../../../shared/rejects.ts";
import { describeFailure } from "../../../shared/run.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { applyRemedy } from "../errors/actions.ts";
import { selectStep, useActiveDocument } from "../../state/flows/store.ts";
import { useLayout } from "../../state/window/layout.ts";
import { host } from "../../host.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { useRun } from "../../state/runs/store.ts";
import { Button, Icon, messageOf, toastError } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { changeDebugSettings, describePlace, useDebugSettings } from "./breakpoints.ts";
import { editedSettings, goOn, useDraft } from "./pause.ts";
import { PausedRow } from "./paused-row.tsx";
import "./debug.css";

/** Why the row failed, and the step's best remedies. The flow takes new settings only once the run has. */
function Failure({ run, pause }: { run: string; pause: Pause }) {
  const { answer = [] } = useAnswer(useCallback(() => host.pauseRemedies(run), [run]));
  const flow = useActiveDocument()?.flow;
  const usable = answer.filter(({ sql }) => sql ?? !(pause.whyFixedSettings ?? pause.whyNoRetry));
  const remedies = usable.filter(({ message }) => message === usable[0].message);
  async function apply(offer: OfferedRemedy) {
    const settings = { ...(editedSettings(flow, pause) ?? pause.settings), ...offer.settings };
    if (offer.sql || (await goOn({ settings }))) applyRemedy(pause.step, offer);
  }
  return (
    <div className="debug-line">
      <p className="debug-failure">{pause.failures.map(describeFailure).join("; ")}</p>
      {remedies.map((remedy) => (
        <Button key={remedy.label} icon="wand-sparkles" onClick={() => apply(remedy).catch(toastError)}>
          {remedy.label}
        </Button>
      ))}
    </div>
  );
}

/** Why the run would not take these settings, or "" if it would. Undefined until the run has answered. */
function useRefusal(run: string, pause: Pause, settings: Settings | undefined): string | undefined {
  const asked = pause.whyFixedSettings ? undefined : settings;
  const check = useCallback(async () => {
    const refusal = asked && (await host.checkPauseSettings(run, asked).then(() => "", messageOf));
    return { asked, refusal };
  }, [run, asked]);
  const { answer } = useAnswer(check);
  return answer?.asked === asked ? answer?.refusal : undefined;
}

function noteOnValues({ reworkedFor, whyFixedSettings }: Pause, edited: string[]): string {
  if (!reworkedFor || edited.length === 0)
    return whyFixedSettings ? "Edit the values and go on." : "Edit the values or the step’s settings, and go on.";
  const incoming = edited.filter((name) => reworkedFor.includes(name));
  return incoming.length > 0
    ? `The step will work on the row again, with the new ${incoming.join(", ")}.`
    : "The row goes on as shown: its other values are not worked out again.";
}

/** What going on will do with the user's edits. */
function Note({ run, pause, edited }: { run: string; pause: Pause; edited: string[] }) {
  const flow = useActiveDocument()?.flow;
  const settings = editedSettings(flow, pause);
  const refusal = useRefusal(run, pause, settings);
  function note(): string {
    if (pause.whyNoRetry) return `${pause.whyNoRetry}, so it can only be skipped.`;
    if (!flow?.steps.some(({ name }) => name === pause.step))
      return `The flow no longer has “${pause.step}”, so the run keeps that step’s settings.`;
    if (!settings) return noteOnValues(pause, edited);
    if (pause.whyFixedSettings) return `${pause.whyFixedSettings}: its new settings apply to the next run.`;
    if (refusal === undefined) return "Checking the step’s new settings…";
    return refusal
      ? `The run cannot take the new settings. ${refusal}.`
      : `The step’s new settings apply ${pause.settingsApply}.`;
  }
  return <p>{note() + noteOnOthers(pause, flow)}</p>;
}

/** Only the step that holds the row can take new settings. */
function noteOnOthers({ otherSettings }: Pause, flow: Flow | undefined): string {
  const edited = otherSettings.filter(([step, settings]) => editedSettings(flow, { step, settings }));
  return edited.length > 0 ? ` Changes to ${edited.map(([step]) => step).join(", ")} do not apply to this row.` : "";
}

function Debugger({ run }: { run: ShownRun }) {
  const pause = run.debug?.pause;
  // Between two pauses the last row stays, dimmed, so that the buttons keep their place.
  const [last, setLast] = useState(pause);
  if (pause && pause.id !== last?.id) setLast(pause);
  const shown = pause ?? last;
  const { values, refusal } = useDraft(run.id, shown);
  const { pauseOnFailure } = useDebugSettings();
  const step = last?.step;
  useEffect(() => {
    if (step !== undefined) selectStep(step);
  }, [step]);
  const failed = shown?.why === "failure";
  const paused = run.state === "paused";
  const action = (command: string, enabled: boolean) => ({
    "aria-disabled": !enabled,
    onClick: () => enabled && runCommand(command),
  });
  return (
    <section aria-label="Debugger" className="debugger" data-failed={pause?.why === "failure"}>
      <div className="debug-line">
        <Icon name={pause?.why === "failure" ? "circle-alert" : "bug"} size={16} />
        <p className="truncate" aria-live="polite">
          {pause ? (
            <>
              <b>{`${failed ? "Failed in" : "Paused at"} ${describePlace(pause)}`}</b> {pause.place}
              {pause.output !== undefined && `, on its way to “${pause.output}”`}
            </>
          ) : paused ? (
            "Paused between rows"
          ) : (
            "Running to the next breakpoint"
          )}
        </p>
        <Button
          title={failed ? "Sets the row aside" : "Leaves the row out"}
          {...action("debug.skip", pause !== undefined)}
        >
          Skip row
        </Button>
        <Button repeats icon="step-forward" {...action("debug.next-row", paused && !pause?.whyNoRetry)}>
          Next row
        </Button>
        <Button
          variant="primary"
          icon={failed ? "rotate-cw" : "play"}
          {...action(pause ? "debug.continue" : "run.resume", paused && !pause?.whyNoRetry)}
        >
          {pause?.why === "failure" ? "Retry row" : "Continue"}
        </Button>
      </div>
      {shown && (
        <fieldset disabled={!pause}>
          {failed && <Failure key={shown.id} run={run.id} pause={shown} />}
          <PausedRow pause={shown} edits={values} />
        </fieldset>
      )}
      <div className="debug-line debug-foot">
        {refusal ? (
          <p role="alert" className="debug-failure">
            {refusal}
          </p>
        ) : pause ? (
          <Note key={pause.id} run={run.id} pause={pause} edited={Object.keys(values)} />
        ) : (
          <p />
        )}
        <label>
          <input
            type="checkbox"
            checked={pauseOnFailure}
            onChange={() => changeDebugSettings({ pauseOnFailure: !pauseOnFailure }).catch(toastError)}
          />
          Pause on failing rows
        </label>
      </div>
    </section>
  );
}

export function DebugPanel() {
  const run = useRun();
  const pause = run?.debug?.pause?.id;
  // A held row needs the room that an enlarged bottom panel has taken.
  useEffect(() => {
    if (pause !== undefined) useLayout.setState({ enlarged: false });
  }, [pause]);
  return run?.debug ? <Debugger key={run.id} run={run} /> : null;
}
