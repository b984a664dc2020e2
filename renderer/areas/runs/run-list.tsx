import { useCallback, useEffect, useState } from "react";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { counted } from "../../../shared/run-words.ts";
import { useActiveDocument, useProject } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { ask, Button, Empty, Icon, IconButton, toastError } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { LiveRunList } from "./live-runs.tsx";
import { RunRow } from "./run-row.tsx";
import { RetentionDialog } from "./retention-dialog.tsx";
import { startLabel } from "../../state/runs/start-label.ts";
import { hideRun, historyChanged, showRun, useLiveRun, useRun, useRuns } from "../../state/runs/store.ts";
import "./runs.css";

const PAGE = 100;
/** Runs of the command line send no events. */
const REFRESH_MILLISECONDS = 3000;

async function remove(run: RunRecord, shown: boolean): Promise<void> {
  const rows = run.setAside > 0 ? `, and the ${counted(run.setAside, "row")} that it set aside` : "";
  if (!(await ask("Delete from the history?", `Its log and charts will be gone${rows}.`, ["Delete"]))) return;
  await host.deleteRun(run.id);
  if (shown) hideRun(run.file);
  historyChanged();
}

function HistoryRow({ run, shown }: { run: RunRecord; shown: boolean }) {
  const when = startLabel(run);
  return (
    <RunRow
      run={run}
      label={run.entry === undefined ? when : `${when} as ${run.entry}`}
      shown={shown}
      onOpen={() => showRun(run)}
    >
      {!isActive(run) && (
        <IconButton icon="trash-2" label={`Delete ${when}`} onClick={() => remove(run, shown).catch(toastError)} />
      )}
    </RunRow>
  );
}

/** All runs that are going, and the history of the active flow. */
export function RunList() {
  const file = useActiveDocument()?.file;
  const project = useProject();
  const shown = useRun();
  const live = useLiveRun();
  const version = useRuns(({ historyVersion }) => historyVersion);
  const [most, setMost] = useState(PAGE);
  const [choosing, setChoosing] = useState(false);
  const { answer, error } = useAnswer(
    useCallback(
      async () => ({ version, runs: file === undefined ? [] : await host.listRuns(file, most) }),
      [file, most, version],
    ),
  );
  useEffect(() => {
    const timer = setInterval(historyChanged, REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
  const runs = answer?.runs.filter((run) => run.file === file);
  return (
    <div className="run-list">
      {project && (
        <div className="project-runs">
          <button type="button" className="list-row" onClick={() => runCommand("run.project")}>
            <Icon name="layout-dashboard" /> Whole project
          </button>
          <button type="button" className="list-row" onClick={() => runCommand("project.schedules")}>
            <Icon name="calendar-clock" /> Schedules and alerts
          </button>
        </div>
      )}
      <LiveRunList />
      <header>
        <h2 className="section-title">History</h2>
        <IconButton icon="settings-2" label="How long to keep the history" onClick={() => setChoosing(true)} />
      </header>
      {(error ?? runs?.length === 0) && (
        <Empty icon="history" title={error ?? "No runs yet"}>
          Each run of the open flow is kept here, with its log, errors and charts.
        </Empty>
      )}
      <ul aria-label="History">
        {runs?.map((run) => (
          <HistoryRow
            key={run.id}
            run={[shown, live].find((fresher) => fresher?.id === run.id) ?? run}
            shown={run.id === shown?.id}
          />
        ))}
      </ul>
      {runs?.length === most && (
        <Button variant="quiet" onClick={() => setMost(most + PAGE)}>
          Show older
        </Button>
      )}
      {choosing && <RetentionDialog onClose={() => setChoosing(false)} />}
    </div>
  );
}
