import type { ReactNode } from "react";
import type { RunRecord } from "../../../shared/run-record.ts";
import { describeState, describeWithEnvironment, formatBriefly, formatDuration } from "../../../shared/run-words.ts";
import { Badge, Icon } from "../../controls/basics/index.ts";
import "./runs.css";

const icons = {
  running: "play",
  paused: "pause",
  success: "check",
  failure: "circle-x",
  stopped: "square",
  killed: "zap-off",
};

interface Props {
  run: RunRecord;
  label: string;
  shown?: boolean;
  onOpen(): void;
  /** A button at its end. */
  children?: ReactNode;
}

/** One run in a list. */
export function RunRow({ run, label, shown, onOpen, children }: Props) {
  const environment = run.values?.environment;
  return (
    <li className="run-row" data-state={run.state}>
      <button
        type="button"
        className="list-row"
        aria-label={`${label}: ${describeState(run)}${environment ? `, in ${environment}` : ""}`}
        aria-current={shown}
        title={[run.error?.message ?? describeState(run), describeWithEnvironment(run.values)].join("\n").trim()}
        onClick={onOpen}
      >
        <Icon name={run.retryOf && run.state === "success" ? "rotate-cw" : icons[run.state]} />
        <span className="truncate">{label}</span>
        {environment && <span className="run-environment truncate">{environment}</span>}
        {run.rejectedRows > 0 && <Badge tone="danger">{formatBriefly(run.rejectedRows)}</Badge>}
        <span className="run-time">{run.state === "killed" ? "killed" : formatDuration(run.elapsed)}</span>
      </button>
      {children}
    </li>
  );
}
