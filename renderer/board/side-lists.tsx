import type { ReactNode } from "react";
import type { ServerOverview } from "../../shared/api/board.ts";
import { flowLabel } from "../../shared/flow-files.ts";
import { usualOf } from "../../shared/overview.ts";
import { counted, formatCount } from "../../shared/run-words.ts";
import type { ScheduleView, ServerRun, WorkerView } from "../../shared/server-api.ts";
import { StatusIcon } from "../areas/overview/status-icon.tsx";
import { roughly, whenOf } from "../areas/overview/words.ts";
import { Badge, Icon, IconButton } from "../controls/basics/index.ts";
import { usePolled } from "../controls/basics/use-polled.ts";
import { request } from "../server.ts";
import type { Place } from "../state/window/place.ts";
import { stopRun } from "./actions.tsx";
import { Link } from "./link.tsx";
import { useMayOperate } from "./session.tsx";

const MOST_SHOWN = 4;
const WORKERS_MILLISECONDS = 5000;

interface Props {
  overview: ServerOverview;
}

export const upcoming = (schedules: ScheduleView[]) =>
  schedules.filter(({ nextAt }) => nextAt !== undefined).sort((one, other) => one.nextAt! - other.nextAt!);

function SideList({
  title,
  note,
  empty,
  children,
}: {
  title: string;
  note?: string;
  empty?: string | false;
  children: ReactNode;
}) {
  return (
    <section className="sheet side-list" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <small>{note}</small>
      </header>
      {empty ? <p className="muted">{empty}</p> : <ul>{children}</ul>}
    </section>
  );
}

function More({ count, what, to }: { count: number; what: string; to: Place }) {
  if (count <= MOST_SHOWN) return null;
  return (
    <li>
      <Link to={to} className="more">
        {formatCount(count - MOST_SHOWN)} more {what}
      </Link>
    </li>
  );
}

function ActiveRun({ run, overview: { flows, now } }: { run: ServerRun } & Props) {
  const { id, flow, startedAt, queuedAt, rows, late, scheduledAt, startedBy } = run;
  const mayOperate = useMayOperate();
  const usual = usualOf(flows.find((each) => each.flow === flow)?.runs ?? []);
  const elapsed = now - (startedAt ?? queuedAt);
  const parts = startedAt
    ? [usual ? `${roughly(elapsed)} of about ${roughly(usual.elapsed)}` : roughly(elapsed), counted(rows, "row")]
    : [`Queued for ${roughly(elapsed)}`, startedBy === "backfill" && whenOf(scheduledAt!)];
  return (
    <li>
      <StatusIcon run={{ ...run, rejected: 0 }} />
      <Link to={{ run: id }} className="truncate">
        {flowLabel(flow)}
      </Link>
      <div className="row-actions">
        {late && <Badge tone="warning">late</Badge>}
        {mayOperate && <IconButton icon="circle-stop" label={`Stop ${flowLabel(flow)}`} onClick={() => stopRun(run)} />}
      </div>
      <small className="truncate">{parts.filter(Boolean).join(" · ")}</small>
      {startedAt && usual && (
        <div className="meter" data-tone={elapsed > usual.elapsed ? "warning" : "live"}>
          <span style={{ width: `${Math.min(100, (100 * elapsed) / usual.elapsed)}%` }} />
        </div>
      )}
    </li>
  );
}

export function Now({ overview }: Props) {
  const { running, queued, queueLength } = overview;
  const isIdle = running.length + queueLength === 0;
  const rowsOf = (runs: ServerRun[]) =>
    runs
      .toSorted((one, other) => Number(other.late) - Number(one.late))
      .slice(0, MOST_SHOWN)
      .map((run) => <ActiveRun key={run.id} run={run} overview={overview} />);
  return (
    <SideList
      title="Now"
      note={isIdle ? undefined : `${running.length} running · ${formatCount(queueLength)} queued`}
      empty={isIdle && "Nothing is running or queued."}
    >
      {rowsOf(running)}
      <More count={running.length} what="running" to={{ page: "runs", status: "running" }} />
      {rowsOf(queued)}
      <More count={queueLength} what="queued" to={{ page: "runs", status: "queued" }} />
    </SideList>
  );
}

export function Missed({ overview: { missed } }: Props) {
  if (missed.length === 0) return null;
  return (
    <SideList title="Missed" note={missed.length > MOST_SHOWN ? `The latest of ${missed.length}` : undefined}>
      {missed.slice(0, MOST_SHOWN).map(({ schedule, firstAt, times, reason }) => (
        <li key={`${schedule} ${firstAt}`}>
          <span className="status-icon" data-tone="warning">
            <Icon name="calendar-x" size={16} />
          </span>
          <Link to={{ page: "schedules" }} className="truncate">
            {schedule}
          </Link>
          <span>{times > 1 ? counted(times, "time") : whenOf(firstAt)}</span>
          <small>{times > 1 ? `From ${whenOf(firstAt)}. ${reason}` : reason}</small>
        </li>
      ))}
    </SideList>
  );
}

export function UpNext({ overview: { schedules, now } }: Props) {
  const next = upcoming(schedules);
  const paused = schedules.filter((schedule) => schedule.paused).length;
  return (
    <SideList
      title="Next"
      note={paused > 0 ? `${paused} paused` : undefined}
      empty={next.length === 0 && "No time is scheduled."}
    >
      {next.slice(0, MOST_SHOWN).map(({ name, flow, nextAt }) => (
        <li key={name}>
          <Icon name="clock" size={16} className="muted" />
          <Link to={{ page: "runs", flow }} className="truncate">
            {flowLabel(flow)}
          </Link>
          <span>{whenOf(nextAt!, now)}</span>
          <small className="truncate">
            {name} · in {roughly(nextAt! - now)}
          </small>
        </li>
      ))}
      <More count={next.length} what="scheduled" to={{ page: "schedules" }} />
    </SideList>
  );
}

const listWorkers = () => request<WorkerView[]>("GET", "workers");

const workerTones = { working: "good", draining: "warning", silent: "danger" };

export function Workers() {
  const { answer: workers } = usePolled(listWorkers, WORKERS_MILLISECONDS);
  if (!workers) return null;
  const takesRuns = workers.some(({ state, capacity }) => state === "working" && capacity > 0);
  return (
    <SideList title="Workers" note={takesRuns ? undefined : "None is taking runs"}>
      {workers.map(({ name, kind, state, capacity, running, startedAt, seenAt }) => (
        <li key={name}>
          <span className="status-icon" data-tone={workerTones[state]}>
            <Icon name={kind === "server" ? "server" : "cpu"} size={16} />
          </span>
          <strong className="truncate" title={name}>
            {name}
          </strong>
          <span>{capacity > 0 && state !== "silent" && `${running} of ${capacity}`}</span>
          <small data-tone={state === "working" ? undefined : workerTones[state]}>
            {state === "silent" && `Silent since ${whenOf(seenAt)}`}
            {state === "draining" && "Finishing its runs, then it stops"}
            {state === "working" &&
              `${kind === "server" ? "Server" : "Worker"} · up for ${roughly(seenAt - startedAt)}`}
          </small>
        </li>
      ))}
    </SideList>
  );
}
