import type { EntryVisit } from "../../../shared/job.ts";
import { counted, formatDuration } from "../../../shared/run-words.ts";
import { selectStep } from "../../state/flows/store.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { Icon, toastError } from "../../controls/basics/index.ts";
import { openChild } from "./open-child.tsx";
import { ROW_HEIGHT, TimelineChart } from "./timeline-chart.tsx";
import { elapsedOf, rowsSoFar, visitsOf, visitStates } from "./visit-words.ts";
import "./jobs.css";

function EntryRow({ run, visits, liveRows }: { run: string; visits: EntryVisit[]; liveRows: number }) {
  const { entry, state, error } = visits.at(-1)!;
  const ran = visits.filter((visit) => visit.state !== "skipped");
  const sum = (count: (visit: EntryVisit) => number | undefined) =>
    ran.reduce((total, visit) => total + (count(visit) ?? 0), 0);
  const [rows, files] = [
    sum((visit) => (visit.state === "running" ? liveRows : visit.rows)),
    sum((visit) => visit.files),
  ];
  const runs = ran.flatMap((visit) => visit.runs);
  const { label, icon, colour } = visitStates[state];
  const work = rows > 0 ? counted(rows, "row") : files > 0 ? counted(files, "file") : runs.length > 0 ? "Open" : "";
  return (
    <tr style={{ height: ROW_HEIGHT }}>
      <th scope="row">
        <button type="button" className="truncate" onClick={() => selectStep(entry)}>
          {entry}
        </button>
      </th>
      <td title={error}>
        <span className="visit-state" style={{ color: `var(${colour})` }}>
          <Icon name={icon} size={12} />
          {label}
          {ran.length > 1 && ` ×${ran.length}`}
        </span>
      </td>
      <td>
        {runs.length === 0 ? (
          work
        ) : (
          <button
            type="button"
            className="child-link"
            title="Open its run"
            onClick={() => openChild(run, entry).catch(toastError)}
          >
            {work}
          </button>
        )}
      </td>
      <td>{ran.length > 0 && formatDuration(sum(elapsedOf))}</td>
    </tr>
  );
}

/** A job's Performance tab. */
export function Timeline({ run }: { run: ShownRun }) {
  const { visits = [] } = run;
  const entries = [...new Set(visits.map(({ entry }) => entry))];
  return (
    <div className="timeline">
      <table aria-label="Entries of the run">
        <thead>
          <tr style={{ height: ROW_HEIGHT }}>
            <th>Entry</th>
            <th>Outcome</th>
            <th>Handled</th>
            <th>Time</th>
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => (
            <EntryRow key={entry} run={run.id} visits={visitsOf(run, entry)} liveRows={rowsSoFar(run, entry)} />
          ))}
        </tbody>
      </table>
      <TimelineChart entries={entries} visits={visits} />
    </div>
  );
}
