import { useCallback, useState } from "react";
import type { ServerOverview } from "../../shared/api/board.ts";
import { flowLabel } from "../../shared/flow-files.ts";
import { describeWithEnvironment, formatCount, formatDuration } from "../../shared/run-words.ts";
import type { ServerRun } from "../../shared/server-api.ts";
import { StatusIcon } from "../areas/overview/status-icon.tsx";
import { statusLooks, whenOf } from "../areas/overview/words.ts";
import { Badge, Button, Empty, Select } from "../controls/basics/index.ts";
import { usePolled } from "../controls/basics/use-polled.ts";
import { request } from "../server.ts";
import { addressOf, goTo, usePlace } from "../state/window/place.ts";
import { startFlow, stopQueued } from "./actions.tsx";
import { Link } from "./link.tsx";
import { elapsedOf, originOf } from "./run-origin.ts";
import { useMayOperate } from "./session.tsx";

const PAGE = 50;
const REFRESH_MILLISECONDS = 2000;

const statuses = Object.entries(statusLooks).map(([value, { label }]) => ({ value, label }));

function RunRow({ run }: { run: ServerRun }) {
  const { id, flow, error, rows, rejected, late, startedAt, queuedAt } = run;
  const elapsed = elapsedOf(run);
  const note = error ? [error.step, error.message].filter(Boolean).join(": ") : describeWithEnvironment(run);
  return (
    <tr>
      <th scope="row">
        <div>
          <StatusIcon run={run} />
          <Link to={{ run: id }} className="truncate" title={flow}>
            {flowLabel(flow)}
          </Link>
          {note && (
            <small className="truncate" data-tone={error && "danger"} title={note}>
              {note}
            </small>
          )}
        </div>
      </th>
      <td className="flow-last">{whenOf(startedAt ?? queuedAt)}</td>
      <td className="run-origin truncate muted" title={originOf(run)}>
        {late && <Badge tone="warning">late</Badge>} {originOf(run)}
      </td>
      <td className="measure flow-time">{elapsed !== undefined && formatDuration(elapsed)}</td>
      <td className="measure flow-rows">
        {elapsed !== undefined && <span>{formatCount(rows)}</span>}
        {rejected > 0 && <small data-tone="warning">{formatCount(rejected)} rejected</small>}
      </td>
    </tr>
  );
}

export function RunsPage({ overview }: { overview: ServerOverview }) {
  const place = usePlace();
  const { flow = "", status = "" } = place;
  const mayOperate = useMayOperate();
  /** The last run of each page that has been turned. */
  const [turned, setTurned] = useState<string[]>([]);
  const filter = { flow, status, before: turned.at(-1), limit: String(PAGE + 1) };
  const query = addressOf(filter);
  const { answer, error } = usePolled(
    useCallback(() => request<ServerRun[]>("GET", `runs${query}`), [query]),
    REFRESH_MILLISECONDS,
  );
  const runs = answer?.slice(0, PAGE) ?? [];
  const hasOlder = answer?.length === PAGE + 1;
  const flows = overview.flows.map(({ flow: path }) => ({ value: path, label: path }));
  return (
    <div className="page">
      <section className="sheet" aria-label="Runs">
        <header className="filters">
          <h2>{flow ? `Runs of ${flowLabel(flow)}` : "Runs"}</h2>
          <Select
            label="Flow"
            value={flow}
            options={[{ value: "", label: "All flows" }, ...flows]}
            onChange={(chosen) => goTo({ ...place, flow: chosen })}
          />
          <Select
            label="Outcome"
            value={status}
            options={[{ value: "", label: "Any outcome" }, ...statuses]}
            onChange={(chosen) => goTo({ ...place, status: chosen })}
          />
          {status === "queued" && runs.length > 0 && mayOperate && (
            <Button variant="danger" onClick={() => stopQueued(flow)}>
              Stop all
            </Button>
          )}
          {flow && mayOperate && (
            <Button variant="primary" icon="play" onClick={() => startFlow(flow)}>
              Run…
            </Button>
          )}
        </header>
        {runs.length === 0 && (answer ?? error) && (
          <Empty icon="history" title={error ?? "No such runs"}>
            Each run is listed here from the moment that it is queued.
          </Empty>
        )}
        {runs.length > 0 && (
          <table className="ledger">
            <thead>
              <tr>
                <th>Flow</th>
                <th className="flow-last">Started</th>
                <th className="run-origin">Why</th>
                <th className="measure flow-time">Duration</th>
                <th className="measure flow-rows">Rows</th>
              </tr>
            </thead>
            <tbody>
              {runs.map((run) => (
                <RunRow key={run.id} run={run} />
              ))}
            </tbody>
          </table>
        )}
        {(hasOlder || turned.length > 0) && (
          <footer>
            <Button variant="quiet" disabled={turned.length === 0} onClick={() => setTurned(turned.slice(0, -1))}>
              Newer
            </Button>
            <Button variant="quiet" disabled={!hasOlder} onClick={() => setTurned([...turned, runs.at(-1)!.id])}>
              Older
            </Button>
          </footer>
        )}
      </section>
    </div>
  );
}
