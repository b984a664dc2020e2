import { useState } from "react";
import type { Measure } from "../../../shared/performance.ts";
import { measureLabel, measures } from "../../../shared/performance.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { formatDuration } from "../../../shared/run-words.ts";
import { Empty, IconButton, Segmented, Select } from "../../controls/basics/index.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { onBoard } from "../../server.ts";
import { useActiveDocument } from "../../state/flows/store.ts";
import { startLabel } from "../../state/runs/start-label.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { useRun } from "../../state/runs/store.ts";
import { Timeline } from "../jobs/timeline.tsx";
import { PastRuns } from "./past-runs.tsx";
import { StepView } from "./step-view.tsx";
import { TimeLeft } from "./time-left.tsx";
import { UsageCharts } from "./usage-charts.tsx";
import { useCompared, useEndedRuns } from "./use-past.ts";
import { VerdictBar } from "./verdict-bar.tsx";
import "./performance.css";

type View = "steps" | "usage" | "past";

const NO_RUNS: RunRecord[] = [];
const measureOptions = (Object.keys(measures) as Measure[]).map((value) => ({ value, label: measureLabel(value) }));

function Unmeasured({ run }: { run?: ShownRun }) {
  return (
    <Empty icon="gauge" title={!run ? "Nothing measured yet" : run.active ? "Starting" : "No step was started"}>
      {run?.error?.message ?? "Press Run to see how fast each step goes, and which one sets the pace."}
    </Empty>
  );
}

function Performance({ file, isJob }: { file: string; isJob: boolean }) {
  const run = useRun();
  const runs = useEndedRuns(file) ?? NO_RUNS;
  const [chosen, setView] = useState<View>();
  const [measure, setMeasure] = useState<Measure>("rows");
  const [compared, setCompared] = useState("");
  const others = runs.filter(({ id, metrics }) => id !== run?.id && metrics.length > 0);
  const past = useCompared(others, compared);
  if (!run && runs.length === 0) return <Unmeasured />;
  const view = run ? (chosen ?? "steps") : "past";
  const measured = run?.metrics.length ? run : undefined;
  const views = [
    { value: "steps", label: isJob ? "Entries" : "Steps", disabled: !run },
    { value: "usage", label: "Resources", disabled: !run },
    { value: "past", label: "Past runs" },
  ] as const;
  const pastOptions = others.map((each) => ({
    value: each.id,
    label: `${startLabel(each)} · ${formatDuration(each.elapsed)}`,
  }));
  return (
    <div className="run-panel performance">
      {measured && !isJob && view !== "past" && <VerdictBar run={measured} />}
      <div className="chart-tools">
        <Segmented<View> label="View" value={view} options={views} onChange={setView} />
        <span className="chart-gap">{run?.active && <TimeLeft run={run} past={runs} />}</span>
        {measured && !isJob && view === "steps" && (
          <Select<Measure> label="Measure" value={measure} options={measureOptions} onChange={setMeasure} />
        )}
        {measured && (view === "usage" || (view === "steps" && !isJob)) && (
          <Select
            label="Compare with"
            value={past ? compared : ""}
            options={[{ value: "", label: "No comparison" }, ...pastOptions]}
            onChange={setCompared}
          />
        )}
        {run && !onBoard && (
          <IconButton icon="file-down" label="Save a report" onClick={() => runCommand("run.report")} />
        )}
      </div>
      {view === "past" ? (
        <PastRuns runs={runs} shown={run?.id} />
      ) : view === "steps" && run?.visits?.length ? (
        <Timeline run={run} />
      ) : !measured ? (
        <Unmeasured run={run} />
      ) : view === "usage" ? (
        <UsageCharts run={measured} past={past} />
      ) : (
        <StepView run={measured} past={past} measure={measure} />
      )}
    </div>
  );
}

export function PerformancePanel() {
  const document = useActiveDocument();
  if (!document) return <Unmeasured />;
  return <Performance key={document.file} file={document.file} isJob={document.flow.kind === "job"} />;
}
