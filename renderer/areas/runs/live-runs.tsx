import { flowLabel } from "../../../shared/flow-files.ts";
import { counted } from "../../../shared/run-words.ts";
import { Icon, IconButton, Menu, toastError } from "../../controls/basics/index.ts";
import { host } from "../../host.ts";
import { useRun, useRuns } from "../../state/runs/store.ts";
import { openRun } from "./open-run.ts";
import { RunRow } from "./run-row.tsx";

const useLive = () => useRuns(({ live }) => live);

/** The runs that are going, of any flow, open or not. */
export function LiveRunList() {
  const live = useLive();
  if (live.length === 0) return null;
  return (
    <>
      <header>
        <h2 className="section-title">In progress</h2>
      </header>
      <ul className="live-runs" aria-label="In progress">
        {live.map((run) => (
          <RunRow key={run.id} run={run} label={flowLabel(run.file)} onOpen={() => void openRun(run).catch(toastError)}>
            <IconButton
              icon="square"
              label={`Stop ${flowLabel(run.file)}`}
              onClick={() => host.stopRun(run.id).catch(toastError)}
            />
          </RunRow>
        ))}
      </ul>
    </>
  );
}

/** In the status bar, while a run goes on out of view. */
export function LiveRunsMenu() {
  const live = useLive();
  const shown = useRun();
  if (live.every(({ id }) => id === shown?.id)) return null;
  const items = live.flatMap((run) => [
    { label: `Show ${flowLabel(run.file)}`, hint: run.values?.environment, section: run.id, run: () => openRun(run) },
    { label: `Stop ${flowLabel(run.file)}`, section: run.id, run: () => host.stopRun(run.id) },
  ]);
  return (
    <Menu items={items}>
      <button type="button" className="status-button live-count">
        <Icon name="play" size={12} />
        {counted(live.length, "flow")} in progress
      </button>
    </Menu>
  );
}
