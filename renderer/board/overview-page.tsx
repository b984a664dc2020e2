import type { ServerOverview } from "../../shared/api/board.ts";
import { flowLabel } from "../../shared/flow-files.ts";
import { FlowTable } from "../areas/overview/flow-table.tsx";
import { Summary } from "../areas/overview/summary.tsx";
import { roughly, whenOf } from "../areas/overview/words.ts";
import { IconButton } from "../controls/basics/index.ts";
import { goTo } from "../state/window/place.ts";
import { startFlow } from "./actions.tsx";
import { useMayOperate } from "./session.tsx";
import { Missed, Now, UpNext, upcoming, Workers } from "./side-lists.tsx";

function Next({ flow, overview: { schedules, now } }: { flow: string; overview: ServerOverview }) {
  const own = schedules.filter((schedule) => schedule.flow === flow && !schedule.disabled);
  const nextAt = upcoming(own)[0]?.nextAt;
  const waiting = own.find(({ paused, file, after }) => !paused && (file ?? after));
  const mayOperate = useMayOperate();
  function words() {
    if (nextAt !== undefined) return <span title={whenOf(nextAt)}>in {roughly(nextAt - now)}</span>;
    if (waiting) return <span title={waiting.file ?? waiting.after}>{waiting.file ? "On a file" : "Follows"}</span>;
    return own.some(({ paused }) => paused) && <span data-odd>Paused</span>;
  }
  return (
    <div className="row-actions">
      {words()}
      {mayOperate && <IconButton icon="play" label={`Run ${flowLabel(flow)}`} onClick={() => startFlow(flow)} />}
    </div>
  );
}

export function OverviewPage(props: { overview: ServerOverview; hours: number; onHours(hours: number): void }) {
  const { overview } = props;
  return (
    <div className="page overview-page">
      <Summary {...props} missed={overview.missed.reduce((sum, { times }) => sum + times, 0)} />
      <FlowTable
        flows={overview.flows}
        onOpenRun={(run) => goTo({ run })}
        onOpenFlow={(flow) => goTo({ page: "runs", flow })}
        next={(flow) => <Next flow={flow} overview={overview} />}
      />
      <div className="sheets side-lists">
        <Now overview={overview} />
        <Missed overview={overview} />
        <UpNext overview={overview} />
        <Workers />
      </div>
    </div>
  );
}
