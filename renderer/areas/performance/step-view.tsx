import { useState } from "react";
import { ownValue } from "../../../shared/names.ts";
import type { Measure } from "../../../shared/performance.ts";
import { measureLabel, measures, series, seriesColours, timeline } from "../../../shared/performance.ts";
import { startLabel } from "../../state/runs/start-label.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { LiveChart } from "./live-chart.tsx";
import { StepCharts } from "./step-charts.tsx";
import { StepTable } from "./step-table.tsx";
import type { PastRun } from "./use-past.ts";

const USUAL_CURVES = 3;
const TROUBLE = "#f0a030";

/** The limiting step, and the others that have been busiest. */
function usualSteps({ steps, verdict }: ShownRun): Set<string> {
  const busiest = Object.values(steps)
    .sort((one, other) => other.busy - one.busy)
    .map(({ step }) => step);
  return new Set([...new Set([verdict?.step ?? [], busiest].flat())].slice(0, USUAL_CURVES));
}

/** One measure of each step over time, and the steps' totals. */
export function StepView({ run, past, measure }: { run: ShownRun; past?: PastRun; measure: Measure }) {
  const [toggled, setToggled] = useState<Record<string, boolean | undefined>>({});
  const [pointed, setPointed] = useState<string>();
  const usual = usualSteps(run);
  const points = timeline(run, run.snapshots);
  const curves = Object.keys(run.steps).map((step, index) => ({
    label: step,
    colour: step === run.bottleneck ? TROUBLE : seriesColours[index % seriesColours.length],
    charted: ownValue(toggled, step) ?? usual.has(step),
    faint: pointed !== undefined && pointed !== step,
    points: series(run.metrics, points, step, measure),
  }));
  const rank = ({ label }: { label: string }) => (label === pointed ? 2 : Number(label === run.bottleneck));
  const shown = curves
    .filter(({ label, charted }) => charted || label === pointed)
    .sort((one, other) => rank(other) - rank(one));
  const earlier = (of: PastRun) =>
    shown
      .filter(({ label }) => of.metrics.some(({ step }) => step === label))
      .map((curve) => ({
        ...curve,
        label: `${curve.label}, ${startLabel(of)}`,
        dashed: true,
        points: series(of.metrics, timeline(of, of.snapshots), curve.label, measure),
      }));
  const { unit } = measures[measure];
  return (
    <>
      <div className="chart-row">
        <LiveChart
          key={run.id}
          label={`${measureLabel(measure)} over time`}
          unit={unit}
          curves={[...shown, ...(past ? earlier(past) : [])]}
        />
        <StepCharts
          curves={curves}
          unit={unit}
          live={run.active}
          onToggle={(step, charted) => setToggled({ ...toggled, [step]: charted })}
          onPoint={setPointed}
        />
      </div>
      <StepTable run={run} />
    </>
  );
}
