import type { ReactNode } from "react";
import { useState } from "react";
import { flowLabel } from "../../../shared/flow-files.ts";
import type { BriefRun, Concern, FlowRuns, Usual } from "../../../shared/overview.ts";
import { concerns, hasUnusualRows, isSlow, judge, RECENT_RUNS } from "../../../shared/overview.ts";
import { counted, formatBriefly, formatCount, formatDuration } from "../../../shared/run-words.ts";
import { Button, Empty, Icon } from "../../controls/basics/index.ts";
import { StatusIcon } from "./status-icon.tsx";
import { describeRun, statusLooks, toneOf, whenOf } from "./words.ts";
import "./overview.css";

const PAGE = 60;

type Judged = FlowRuns & ReturnType<typeof judge>;

export interface FlowTableProps {
  flows: FlowRuns[];
  onOpenRun(id: string): void;
  onOpenFlow(path: string): void;
  /** A last column. */
  next?(path: string): ReactNode;
}

function noteOf({ concern, last, failed, rowsLeft, usual }: Judged): string | undefined {
  const notes: Record<Concern, () => string> = {
    failed: () => last!.cause ?? statusLooks[last!.status].label,
    late: () => "Late",
    rejected: () =>
      rowsLeft ? `${counted(rowsLeft, "row")} still set aside` : `${counted(last!.rejected, "row")} rejected`,
    checks: () => "A check warned",
    recovered: () => `${counted(failed, "earlier run")} failed`,
    rows: () => `Far ${last!.rows < usual!.rows ? "fewer" : "more"} rows than usual`,
    slow: () => "Slower than usual",
  };
  return concern && notes[concern]();
}

/** A bar for each run, as high as it took long, with a line at the usual. */
function RunBars({ runs, usual, onOpen }: { runs: BriefRun[]; usual?: Usual; onOpen(id: string): void }) {
  const longest = Math.max(1, (usual?.elapsed ?? 0) * 1.5, ...runs.map(({ elapsed }) => elapsed));
  const height = (elapsed: number) => `${(100 * elapsed) / longest}%`;
  return (
    <div className="run-bars" style={{ gridTemplateColumns: `repeat(${RECENT_RUNS}, 1fr)` }} aria-hidden>
      {usual && <hr style={{ bottom: height(usual.elapsed) }} />}
      {runs.map((run, index) => (
        <div
          key={run.id}
          style={{ gridColumn: RECENT_RUNS - index }}
          title={describeRun(run)}
          onClick={() => onOpen(run.id)}
        >
          <span data-tone={toneOf(run)} style={{ height: height(run.elapsed) }} />
        </div>
      ))}
    </div>
  );
}

function Measure({ kind, value, usual, isOdd }: { kind: string; value?: string; usual?: string; isOdd?: boolean }) {
  return (
    <td className={`measure flow-${kind}`}>
      <span data-odd={isOdd}>{value}</span>
      {value && usual && <small>usually {usual}</small>}
    </td>
  );
}

function FlowRow({ judged, onOpenRun, onOpenFlow, next }: { judged: Judged } & Omit<FlowTableProps, "flows">) {
  const { flow, runs, last, usual, concern } = judged;
  const [latest] = runs;
  const note = noteOf(judged);
  const folder = flow.slice(0, flow.lastIndexOf("/") + 1);
  return (
    <tr>
      <th scope="row">
        <div>
          {latest ? (
            <StatusIcon run={concern === "failed" ? last! : latest} />
          ) : (
            <Icon name="circle-dashed" size={16} className="muted" />
          )}
          <button type="button" className="truncate" title={flow} onClick={() => onOpenFlow(flow)}>
            <span className="muted">{folder}</span>
            {flowLabel(flow)}
          </button>
          {note && (
            <small className="truncate" data-tone={concern === "failed" ? "danger" : "warning"} title={note}>
              {note}
            </small>
          )}
        </div>
      </th>
      <td className="flow-bars">
        <RunBars runs={runs} usual={usual} onOpen={onOpenRun} />
      </td>
      <td className="flow-last">
        {last ? (
          <button
            type="button"
            className="link"
            aria-label={`Open the last run of ${flowLabel(flow)}`}
            onClick={() => onOpenRun(last.id)}
          >
            {whenOf(last.at)}
          </button>
        ) : (
          <span className="muted">{latest ? "First run" : "Never"}</span>
        )}
      </td>
      <Measure
        kind="time"
        value={last && formatDuration(last.elapsed)}
        usual={usual && formatDuration(usual.elapsed)}
        isOdd={last && isSlow(last, usual)}
      />
      <Measure
        kind="rows"
        value={last && formatCount(last.rows)}
        usual={usual && formatBriefly(usual.rows)}
        isOdd={last && hasUnusualRows(last, usual)}
      />
      {next && <td className="flow-next">{next(flow)}</td>}
    </tr>
  );
}

/** Trouble comes first, and the flows that have never run come last. */
const rankOf = ({ concern, runs }: Judged) =>
  concern ? concerns.indexOf(concern) : concerns.length + Number(runs.length === 0);

export function FlowTable({ flows, ...rest }: FlowTableProps) {
  const [search, setSearch] = useState("");
  const [most, setMost] = useState(PAGE);
  const found = flows
    .filter(({ flow }) => flow.toLowerCase().includes(search.trim().toLowerCase()))
    .map((flow) => ({ ...flow, ...judge(flow) }))
    .sort((one, other) => rankOf(one) - rankOf(other));
  return (
    <section className="sheet flows" aria-label="Flows">
      <header>
        <h2>
          Flows <span className="muted">{formatCount(found.length)}</span>
        </h2>
        <span className="search-box">
          <Icon name="search" />
          <input
            className="input"
            type="search"
            aria-label="Find a flow"
            placeholder="Find a flow"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        </span>
      </header>
      {found.length === 0 ? (
        <Empty icon="workflow" title={search ? "No flow matches" : "The project has no flows yet"} />
      ) : (
        <table className="ledger">
          <thead>
            <tr>
              <th>Flow</th>
              <th className="flow-bars">Recent runs</th>
              <th className="flow-last">Last run</th>
              <th className="measure flow-time">Duration</th>
              <th className="measure flow-rows">Rows</th>
              {rest.next && <th className="flow-next">Next</th>}
            </tr>
          </thead>
          <tbody>
            {found.slice(0, most).map((judged) => (
              <FlowRow key={judged.flow} judged={judged} {...rest} />
            ))}
          </tbody>
        </table>
      )}
      {found.length > most && (
        <footer>
          <Button variant="quiet" onClick={() => setMost(most + PAGE)}>
            Show more
          </Button>
        </footer>
      )}
    </section>
  );
}
