import type { ServerOverview } from "../../shared/api/board.ts";
import { flowLabel } from "../../shared/flow-files.ts";
import { describeTiming, triggerIcon } from "../../shared/schedule-words.ts";
import type { ScheduleView } from "../../shared/server-api.ts";
import { roughly, whenOf } from "../areas/overview/words.ts";
import { Badge, Button, Empty, Icon } from "../controls/basics/index.ts";
import { backfill, runSchedule, togglePause } from "./actions.tsx";
import { Link } from "./link.tsx";
import { useMayOperate } from "./session.tsx";

function Actions({ schedule }: { schedule: ScheduleView }) {
  const { paused, file, after } = schedule;
  return (
    <div className="row-actions">
      {file === undefined && <Button onClick={() => runSchedule(schedule)}>Run now</Button>}
      {(file ?? after) === undefined && <Button onClick={() => backfill(schedule)}>Backfill…</Button>}
      <Button icon={paused ? "play" : "pause"} className="pause" onClick={() => togglePause(schedule)}>
        {paused ? "Resume" : "Pause"}
      </Button>
    </div>
  );
}

function ScheduleRow({ schedule, now }: { schedule: ScheduleView; now: number }) {
  const { name, flow, zone, environment, nextAt, paused, disabled } = schedule;
  const mayOperate = useMayOperate();
  return (
    <tr>
      <th scope="row">
        <div>
          <Icon name={triggerIcon(schedule)} size={16} className="muted" />
          <Link to={{ page: "runs", flow }} className="truncate">
            {name}
          </Link>
          <small className="truncate">{[flowLabel(flow), environment].filter(Boolean).join(" · ")}</small>
        </div>
      </th>
      <td className="schedule-timing truncate" title={schedule.cron ?? schedule.file}>
        {describeTiming(schedule)}
        {zone && <small>{zone}</small>}
      </td>
      <td className="schedule-next">
        {disabled ? <Badge>disabled</Badge> : paused && <Badge tone="warning">paused</Badge>}
        {nextAt !== undefined && (
          <>
            {whenOf(nextAt, now)}
            <small>in {roughly(nextAt - now)}</small>
          </>
        )}
      </td>
      {mayOperate && <td className="schedule-actions">{!disabled && <Actions schedule={schedule} />}</td>}
    </tr>
  );
}

export function SchedulesPage({ overview: { schedules, now } }: { overview: ServerOverview }) {
  const mayOperate = useMayOperate();
  return (
    <div className="page">
      <section className="sheet" aria-label="Schedules">
        <header>
          <h2>Schedules</h2>
          <small>Next times are on your own clock</small>
        </header>
        {schedules.length === 0 ? (
          <Empty icon="calendar-clock" title="The project has no schedules">
            Add them in the designer, with File › Schedules and alerts, or in samovar.yaml.
          </Empty>
        ) : (
          <table className="ledger">
            <thead>
              <tr>
                <th>Schedule</th>
                <th>When</th>
                <th className="schedule-next">Next</th>
                {mayOperate && <th className="schedule-actions measure">Actions</th>}
              </tr>
            </thead>
            <tbody>
              {schedules.map((schedule) => (
                <ScheduleRow key={schedule.name} schedule={schedule} now={now} />
              ))}
            </tbody>
          </table>
        )}
      </section>
    </div>
  );
}
