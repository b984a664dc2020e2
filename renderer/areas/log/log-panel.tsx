import { useCallback, useMemo, useState } from "react";
import type { LogFilter } from "../../../shared/api/runs.ts";
import { counted, levelLabels } from "../../../shared/run-words.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { host } from "../../host.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { useRun } from "../../state/runs/store.ts";
import { useLatest } from "../../controls/basics/use-latest.ts";
import { Button, Empty, Icon, Select, toastError } from "../../controls/basics/index.ts";
import { clearLog, useClearings } from "./clear.ts";
import { LogLines } from "./log-lines.tsx";
import { onBoard } from "../../server.ts";
import "./log.css";

type Level = NonNullable<LogFilter["level"]>;

const levels = [
  { value: "row", label: "All levels" },
  { value: "error", label: levelLabels.error },
  { value: "warning", label: "Errors and warnings" },
  ...(["minimal", "basic", "detailed", "debug"] as const).map((value) => ({
    value,
    label: `Up to ${levelLabels[value]}`,
  })),
] as const;

function RunLog({ run }: { run: ShownRun }) {
  const [search, setSearch] = useState("");
  const [level, setLevel] = useState<Level>("row");
  const [step, setStep] = useState("");
  const clearings = useClearings(({ count }) => count);
  const filter = useMemo(() => ({ search, level, step: step || undefined }), [search, level, step]);
  const key = JSON.stringify([filter, clearings]);
  const { id, logLines, active, elapsed } = run;
  // A child run's lines, and a killed run's last ones, are not in its count.
  const growth = `${logLines} ${active} ${active && Math.floor(elapsed / 1000)}`;
  const { answer, error } = useLatest(
    useCallback(
      async () => ({ key, filter, growth, ...(await host.readLog(id, filter, 0, 0)) }),
      [id, filter, key, growth],
    ),
  );
  const filtered = search !== "" || level !== "row" || step !== "";
  const steps = [
    { value: "", label: "All steps" },
    ...Object.keys(run.steps).map((name) => ({ value: name, label: name })),
  ];
  return (
    <div className="run-panel">
      <div className="run-bar log-bar">
        <span className="search-box">
          <Icon name="search" />
          <input
            className="input"
            type="search"
            aria-label="Search the log"
            placeholder="Search the log"
            maxLength={500}
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
        </span>
        <Select<Level> label="Level" value={level} options={levels} onChange={setLevel} />
        <Select label="Step" value={step} options={steps} onChange={setStep} />
        <p className="muted">{answer && counted(answer.total, filtered ? "matching line" : "line")}</p>
        {answer?.cleared && !onBoard && (
          <Button variant="quiet" onClick={() => clearLog(id, false).catch(toastError)}>
            Show earlier lines
          </Button>
        )}
        {!onBoard && (
          <Button icon="eraser" onClick={() => runCommand("log.clear")}>
            Clear
          </Button>
        )}
      </div>
      {error && <Empty icon="circle-alert" title={error} />}
      {answer && answer.total > 0 && <LogLines key={answer.key} run={id} filter={answer.filter} total={answer.total} />}
      {answer?.total === 0 && <Empty icon="scroll-text" title={filtered ? "No line matches" : "The log is empty"} />}
    </div>
  );
}

export function LogPanel() {
  const run = useRun();
  if (run) return <RunLog key={run.id} run={run} />;
  return (
    <Empty icon="scroll-text" title="No log yet">
      Press Run, and every line of its log appears here.
    </Empty>
  );
}
