import { selectStep } from "../../state/flows/store.ts";
import { showSql } from "../../state/design/step-actions.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { Button, Icon } from "../../controls/basics/index.ts";
import { onBoard } from "../../server.ts";

const StepName = ({ step }: { step: string }) => (
  <button type="button" className="verdict-step" onClick={() => selectStep(step)}>
    {step}
  </button>
);

/** Which step limits the run, and what the steps advise. */
export function VerdictBar({ run: { verdict, advice } }: { run: ShownRun }) {
  return (
    <section aria-label="Verdict" className="verdict" data-trouble={verdict?.trouble || advice.length > 0}>
      <div className="run-bar">
        <Icon name="gauge" size={16} />
        <p>
          {verdict?.step !== undefined && <StepName step={verdict.step} />} {verdict?.text ?? "Measuring…"}
        </p>
      </div>
      {advice.map(({ step, message, sql }) => (
        <div key={step + message} className="run-bar">
          <Icon name="lightbulb" size={16} />
          <p>
            <StepName step={step} />: {message}
          </p>
          {sql && !onBoard && (
            <Button icon="code" title={sql.text} onClick={() => showSql(sql)}>
              {/^create index/i.test(sql.text) ? "Create the index…" : "Show the SQL…"}
            </Button>
          )}
        </div>
      ))}
    </section>
  );
}
