import { useCallback, useState } from "react";
import type { Measure, Snapshot } from "../../../shared/performance.ts";
import { measureLabel, measures, series, seriesColours, timeline } from "../../../shared/performance.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { formatDuration } from "../../../shared/run-words.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { host } from "../../host.ts";
import { Timeline } from "../jobs/timeline.tsx";
import { startLabel } from "../../state/runs/start-label.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { useRun } from "../../state/runs/store.ts";
import { Empty, IconButton, Select } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import type { Curve } from "./live-chart.tsx";
import { LiveChart } from "./live-chart.tsx";
import { StepTable } from "./step-table.tsx";
import { VerdictBar } from "./verdict-bar.tsx";
import { ownValue } from "../../../shared/names.ts";
import { onBoard } from "../../server.ts";
import "./performance.css";

const USUAL_CURVES = 6;
const PAST_RUNS = 20;
const TROUBLE = "#f0a030";

const measureOptions = (Object.keys(measures) as Measure[]).map((value) => ({ value, label: measureLabel(value) }));

/** In a large flow: the limiting step, and the others that have been busiest. */
function usualSteps({ steps, verdict }: ShownRun): Set<string> {
  const busiest = Object.values(steps)
    .sort((one, other) => other.busy - one.busy)
    .map(({ step }) => step);
  return new Set([...new Set([verdict?.step ?? [], busiest].flat())].slice(0, USUAL_CURVES));
}

function usePast({ id, file }: ShownRun, chosen: string) {
  const { answer: all = [] } = useAnswer(
    useCallback(async () => (await host.listRuns(file, PAST_RUNS)).filter((run) => run.id !== id), [id, file]),
  );
  const runs = all.filter((run) => !isActive(run) && run.metrics.length > 0);
  const { answer } = useAnswer(
    useCallback(async () => ({ chosen, snapshots: chosen ? await host.runSnapshots(chosen, -1) : [] }), [chosen]),
  );
  const run = runs.find((each) => each.id === answer?.chosen);
  return { runs, past: run && answer && { ...run, snapshots: answer.snapshots } };
}

function Performance({ run }: { run: ShownRun }) {
  const [measure, setMeasure] = useState<Measure>("rows");
  const [toggled, setToggled] = useState<Record<string, boolean | undefined>>({});
  const [compared, setCompared] = useState("");
  const { runs, past } = usePast(run, compared);
  const usual = usualSteps(run);
  const steps = Object.keys(run.steps).map((step, index) => ({
    step,
    colour: step === run.bottleneck ? TROUBLE : seriesColours[index % seriesColours.length],
    charted: ownValue(toggled, step) ?? usual.has(step),
  }));
  const curvesOf = (of: RunRecord & { snapshots: Snapshot[] }, earlier: boolean): Curve[] => {
    const points = timeline(of, of.snapshots);
    return steps
      .filter(({ step, charted }) => charted && of.metrics.some((copy) => copy.step === step))
      .sort((one, other) => Number(other.step === run.bottleneck) - Number(one.step === run.bottleneck))
      .map(({ step, colour }) => {
        const label = earlier ? `${step}, ${startLabel(of)}` : step;
        return { label, colour, dashed: earlier, points: series(of.metrics, points, step, measure) };
      });
  };
  const pastOptions = runs.map((each) => ({
    value: each.id,
    label: `${startLabel(each)} · ${formatDuration(each.elapsed)}`,
  }));
  return (
    <div className="run-panel performance">
      <VerdictBar run={run} />
      <div className="chart-tools">
        <div className="chart-legend" role="group" aria-label="Steps in the chart">
          {steps.map(({ step, colour, charted }) => (
            <label key={step}>
              <input
                type="checkbox"
                checked={charted}
                style={{ color: colour }}
                onChange={() => setToggled({ ...toggled, [step]: !charted })}
              />
              {step}
            </label>
          ))}
        </div>
        <Select<Measure> label="Measure" value={measure} options={measureOptions} onChange={setMeasure} />
        <Select
          label="Compare with"
          value={past ? compared : ""}
          options={[{ value: "", label: "No comparison" }, ...pastOptions]}
          onChange={setCompared}
        />
        {!onBoard && <IconButton icon="file-down" label="Save a report" onClick={() => runCommand("run.report")} />}
      </div>
      <LiveChart
        key={run.id}
        label={`${measureLabel(measure)} over time`}
        unit={measures[measure].unit}
        curves={[...curvesOf(run, false), ...(past ? curvesOf(past, true) : [])]}
      />
      <StepTable run={run} />
    </div>
  );
}

export function PerformancePanel() {
  const run = useRun();
  if (run?.visits?.length) return <Timeline run={run} />;
  if (run && run.metrics.length > 0) return <Performance key={run.file} run={run} />;
  return (
    <Empty icon="gauge" title={!run ? "Nothing measured yet" : run.active ? "Starting" : "No step was started"}>
      {run?.error?.message ?? "Press Run to see how fast each step goes, and which one sets the pace."}
    </Empty>
  );
}
