import { useCallback, useEffect } from "react";
import type { FoundRun } from "../../shared/api/board.ts";
import { flowLabel } from "../../shared/flow-files.ts";
import { isActive } from "../../shared/run-record.ts";
import {
  counted,
  describeProgress,
  describeState,
  describeWithEnvironment,
  formatDuration,
} from "../../shared/run-words.ts";
import { hasEnded } from "../../shared/server-api.ts";
import { StatusIcon } from "../areas/overview/status-icon.tsx";
import { statusLooks, whenOf } from "../areas/overview/words.ts";
import { Badge, Button, Empty, Icon } from "../controls/basics/index.ts";
import { usePolled } from "../controls/basics/use-polled.ts";
import { board } from "../server.ts";
import { showRun } from "../state/runs/store.ts";
import { goTo } from "../state/window/place.ts";
import { resumeRun, startFlow, stopRun } from "./actions.tsx";
import { Link } from "./link.tsx";
import { elapsedOf, originOf } from "./run-origin.ts";
import { RunViews } from "./run-views.tsx";
import { useMayOperate } from "./session.tsx";

const REFRESH_MILLISECONDS = 700;

const parentOf = (id: string) => /^(.*)\.\d+$/.exec(id)?.[1];

const isOver = ({ run, record }: FoundRun) => hasEnded(run) && !(record && isActive(record));

function Actions({ run, record, resumedBy, whyNoResume }: FoundRun) {
  if (!hasEnded(run))
    return (
      <Button variant="danger" icon="square" onClick={() => stopRun(run)}>
        Stop
      </Button>
    );
  return (
    <>
      {!record?.retryOf && (
        <Button icon="play" onClick={() => startFlow(run.flow, run)}>
          Run again…
        </Button>
      )}
      {resumedBy && (
        <Button icon="step-forward" onClick={() => goTo({ run: resumedBy })}>
          The run that resumed it
        </Button>
      )}
      {run.status !== "success" && !resumedBy && !whyNoResume && (
        <Button variant="primary" icon="step-forward" onClick={() => resumeRun(run, record)}>
          Resume
        </Button>
      )}
    </>
  );
}

function factsOf({ run, record }: FoundRun, isChild: boolean) {
  const progress = record && isActive(record) && describeProgress(record).join(" · ");
  if (isChild && record) {
    const { startedAt, elapsed, entry, resultRow, values } = record;
    const origin = `Run by ${entry}${resultRow ? `, for row ${resultRow}` : ""}`;
    return [whenOf(startedAt), progress || formatDuration(elapsed), origin, describeWithEnvironment(values)];
  }
  const elapsed = elapsedOf(run);
  const work = elapsed !== undefined && `${counted(run.rows, "row")} · ${formatDuration(elapsed)}`;
  const version = run.version && `version ${run.version.slice(0, 7)}`;
  const when = whenOf(run.startedAt ?? run.queuedAt);
  return [when, progress || work, originOf(run), describeWithEnvironment(run), run.worker, version];
}

function Heading({ id, ...found }: FoundRun & { id: string }) {
  const { run, record } = found;
  const mayOperate = useMayOperate();
  const parent = parentOf(id);
  // The server may know of an end that the run itself could not write down.
  const own = record && (parent !== undefined || record.state === run.status) ? record : undefined;
  const status = own && own.state !== "paused" ? own.state : run.status;
  const flow = record?.file ?? run.flow;
  const earlier = parent ?? record?.retryOf;
  return (
    <header className="run-heading">
      <StatusIcon run={{ status, rejected: record?.rejectedRows ?? 0 }} size={22} />
      <div>
        <h1>
          <Link to={{ page: "runs", flow: run.flow }}>{flowLabel(flow)}</Link>
          <span role="status">{own ? describeState(own) : statusLooks[status].label}</span>
          {run.late && <Badge tone="warning">late</Badge>}
        </h1>
        <p className="muted">
          {factsOf({ run, record }, parent !== undefined)
            .filter(Boolean)
            .join(" · ")}
        </p>
      </div>
      <div className="row-actions">
        {earlier && (
          <Button icon="corner-left-up" onClick={() => goTo({ run: earlier })}>
            {parent ? "Back to its parent" : "The run that it retries"}
          </Button>
        )}
        {mayOperate && !parent && <Actions {...found} />}
      </div>
    </header>
  );
}

function NotBegun({ run }: FoundRun) {
  if (hasEnded(run))
    return (
      <Empty icon={statusLooks[run.status].icon} title="Nothing more is kept of this run">
        It ended before its flow began, or its log and rows have been removed.
      </Empty>
    );
  return (
    <Empty icon="hourglass" title={run.status === "queued" ? "It waits for its turn" : "It is starting"}>
      Its flow appears here as soon as it begins.
    </Empty>
  );
}

export function RunPage({ id }: { id: string }) {
  const { answer, error } = usePolled(
    useCallback(() => board.findRun(id), [id]),
    REFRESH_MILLISECONDS,
    isOver,
  );
  const record = answer?.record;
  useEffect(() => record && showRun(record), [record]);
  if (!answer) return error && <Empty icon="circle-alert" title={error} />;
  const cause = parentOf(id) ? record?.error : answer.run.error;
  const trouble = error ?? (cause && [cause.step, cause.message].filter(Boolean).join(": "));
  return (
    <div className="run-page">
      <Heading id={id} {...answer} />
      {trouble && (
        <div className="banner run-cause">
          <Icon name="circle-x" />
          <p>{trouble}</p>
        </div>
      )}
      {answer.whyNoResume && (
        <div className="banner run-note">
          <Icon name="info" />
          <p>This run cannot be resumed. {answer.whyNoResume}</p>
        </div>
      )}
      {record ? <RunViews record={record} /> : <NotBegun run={answer.run} />}
    </div>
  );
}
