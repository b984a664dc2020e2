import { Fragment, type ReactNode } from "react";
import type { Preview, PreviewTable } from "../../../shared/api/preview.ts";
import { counted } from "../../../shared/run-words.ts";
import { followField, useFieldTrail } from "../../state/design/analysis.ts";
import { selectStep } from "../../state/flows/store.ts";
import { Icon, IconButton } from "../../controls/basics/index.ts";

const listed = new Intl.ListFormat("en-GB");

export function Note({ icon, tone, children }: { icon: string; tone?: "warning" | "danger"; children: ReactNode }) {
  return (
    <div className="data-note" data-tone={tone}>
      <Icon name={icon} />
      {children}
    </div>
  );
}

export function StepLinks({ steps }: { steps: string[] }) {
  return steps.map((name, index) => (
    <Fragment key={name}>
      {index > 0 && ", "}
      <button type="button" className="step-link" onClick={() => selectStep(name)}>
        {name}
      </button>
    </Fragment>
  ));
}

export function TrailNote({ step }: { step: string }) {
  const trail = useFieldTrail();
  if (!trail) return null;
  return (
    <Note icon="route">
      <span>
        <b>{trail.field}</b> comes from <StepLinks steps={trail.origins} /> and goes{" "}
        {trail.reaches.size > 0 ? "to " : "no further"}
        <StepLinks steps={[...trail.reaches.keys()]} />
      </span>
      <IconButton icon="x" label="Stop following the field" onClick={() => followField(step)} />
    </Note>
  );
}

/** Everything in which these rows differ from a run's. */
export function PreviewNotes({ preview, table }: { preview: Preview; table: PreviewTable }) {
  const { cuts, partial, notRun, messages } = preview;
  const unrun = table.fields.filter(({ mark }) => mark === "not run").map(({ name }) => name);
  const firstRows = (each: Preview["cuts"][number]) => `the first ${counted(each.rows, "row")} of ${each.step}`;
  return (
    <>
      {partial.length > 0 && (
        <Note icon="triangle-alert" tone="warning">
          <span>
            {listed.format(partial)} saw only {listed.format(cuts.map(firstRows))}. Totals, order and matches may differ
            in a run.
          </span>
        </Note>
      )}
      {(notRun || unrun.length > 0) && (
        <Note icon="shield-check">
          <span>
            {notRun && "Not run: a preview never writes, so the rows only pass through. "}
            {unrun.length > 0 && `Null because the step that makes them was not run: ${unrun.join(", ")}.`}
          </span>
        </Note>
      )}
      {messages.length > 0 && (
        <Note icon="message-square-text">
          <details>
            <summary>{messages[0]}</summary>
            {messages.slice(1).map((message, index) => (
              <p key={index}>{message}</p>
            ))}
          </details>
        </Note>
      )}
    </>
  );
}
