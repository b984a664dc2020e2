import { useState } from "react";
import type { RunRecord } from "../../../shared/run-record.ts";
import { counted, describeState, describeValues } from "../../../shared/run-words.ts";
import { Button, Dialog, Empty, Icon } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { host } from "../../host.ts";
import { openRun } from "../runs/open-run.ts";
import { RunRow } from "../runs/run-row.tsx";
import "./jobs.css";

const PAGE = 200;

export const hasTrouble = ({ rejectedRows, state, checks = [] }: RunRecord) =>
  rejectedRows > 0 || state === "failure" || checks.some(({ offending }) => offending > 0);

/** As in `Load, row 3 (SHOP = north)`. */
export function childLabel({ entry, resultRow, values }: RunRecord): string {
  const given = describeValues(values);
  return `${entry}${resultRow === undefined ? "" : `, row ${resultRow}`}${given && ` (${given})`}`;
}

function ChildChooser({ runs, close }: { runs: RunRecord[]; close(run?: RunRecord): void }) {
  const [search, setSearch] = useState("");
  const [most, setMost] = useState(PAGE);
  const found = runs
    .filter((run) => `${childLabel(run)} ${describeState(run)}`.toLowerCase().includes(search.trim().toLowerCase()))
    .sort(
      (one, other) =>
        Number(other.state === "failure") - Number(one.state === "failure") ||
        Number(hasTrouble(other)) - Number(hasTrouble(one)),
    );
  return (
    <Dialog title={`Open one of ${counted(runs.length, "run")}`} width={560} edited={false} onClose={() => close()}>
      <div className="child-runs">
        <span className="search-box">
          <Icon name="search" />
          <input
            className="input"
            type="search"
            autoFocus
            aria-label="Find a run"
            placeholder="Find a run by its row, values or outcome"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
        </span>
        <ul aria-label="Runs">
          {found.slice(0, most).map((run) => (
            <RunRow key={run.id} run={run} label={childLabel(run)} onOpen={() => close(run)} />
          ))}
        </ul>
        {found.length === 0 && <Empty title="No run matches" />}
        {found.length > most && <Button onClick={() => setMost(most + PAGE)}>Show more</Button>}
      </div>
    </Dialog>
  );
}

/** Asks which, if there are several. Those that failed come first, and then those with failing rows. */
export async function openOneOf(runs: RunRecord[]): Promise<void> {
  const chosen =
    runs.length > 1 ? await showOverlay<RunRecord>((close) => <ChildChooser runs={runs} close={close} />) : runs[0];
  // It may have ended while the list was open.
  if (chosen) await openRun(await host.readRun(chosen.id));
}

export const runsOfEntry = async (run: string, entry: string) =>
  (await host.childRuns(run)).filter((child) => child.entry === entry);

export const openChild = async (run: string, entry: string) => openOneOf(await runsOfEntry(run, entry));
