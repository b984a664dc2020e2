import type { StepTotals } from "../../../shared/performance.ts";
import { accountColumns, timeShare } from "../../../shared/performance.ts";
import { formatBriefly, formatCount } from "../../../shared/run-words.ts";
import { selectStep } from "../../state/flows/store.ts";
import type { ShownRun } from "../../state/runs/store.ts";

const times = ["busy", "blocked", "waiting"] as const;

function TimeBar({ step, elapsed }: { step: StepTotals; elapsed: number }) {
  const label = times.map((time) => `${time} ${timeShare(step[time], elapsed)}`).join(", ");
  return (
    <span role="img" aria-label={label} title={label} className="time-bar">
      {times.map((time) => (
        <span key={time} data-time={time} style={{ width: timeShare(step[time], elapsed) }} />
      ))}
    </span>
  );
}

/** Each step's rows and time. The step that holds the run back comes first. */
export function StepTable({ run }: { run: ShownRun }) {
  const isLimit = ({ step }: StepTotals) => step === run.bottleneck;
  const steps = Object.values(run.steps).sort((one, other) => Number(isLimit(other)) - Number(isLimit(one)));
  const columns = accountColumns(steps);
  return (
    <div className="step-table">
      <table aria-label="Steps of the run">
        <thead>
          <tr>
            <th>Step</th>
            {columns.map(({ count, label }) => (
              <th
                key={count}
                title="Read + added = written + filtered + merged + rejected. Input, output and updated are rows outside the flow."
              >
                {label}
              </th>
            ))}
            <th>Rows/s</th>
            {run.active && <th>Buffer in / out</th>}
            <th title="At work; held up by a full hop; waiting for rows">Busy · blocked · waiting</th>
          </tr>
        </thead>
        <tbody>
          {steps.map((step) => (
            <tr key={step.step} data-limit={isLimit(step)} data-state={step.state}>
              <th scope="row">
                <button type="button" className="truncate" onClick={() => selectStep(step.step)}>
                  {step.step}
                  {step.copies > 1 && <span className="muted"> ×{step.copies}</span>}
                </button>
              </th>
              {columns.map(({ count }) => (
                <td key={count} data-count={step[count] === 0 ? "none" : count}>
                  {formatCount(step[count])}
                </td>
              ))}
              <td>{formatCount(step.rate)}</td>
              {run.active && (
                <td>
                  {formatBriefly(step.inputBuffer)} / {formatBriefly(step.outputBuffer)}
                </td>
              )}
              <td>
                <TimeBar step={step} elapsed={run.elapsed} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
