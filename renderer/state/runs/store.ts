import { create } from "zustand";
import type { FlowDocument } from "../../../shared/api/document.ts";
import type { RunInputs } from "../../../shared/run.ts";
import type { Snapshot, StepTotals } from "../../../shared/performance.ts";
import { snapshotBefore, stepTotals, thinned } from "../../../shared/performance.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { isActive } from "../../../shared/run-record.ts";
import { refreshDesign } from "../design/analysis.ts";
import { activeDocument, askTrust, onActiveDocument, useActiveDocument } from "../flows/store.ts";
import { host, onHostEvent, useConnection } from "../../host.ts";
import { runInputsOf, setRunInputs } from "../project/run-inputs.ts";
import { onFlowMoved } from "../project/flow-moves.ts";
import { demandApplied } from "../flows/unapplied.ts";
import { byName } from "../../../shared/names.ts";
import { asInEarlierRun } from "../../../shared/run.ts";

export interface ShownRun extends RunRecord {
  active: boolean;
  snapshots: Snapshot[];
  /** By step. While the run is active, loads and rates are those of its last seconds. */
  steps: Record<string, StepTotals>;
  /** The step that holds the run back, if that is worth pointing out. */
  bottleneck?: string;
}

interface RunsState {
  /** By flow file, the run that the canvas and the panels show. */
  shown: Record<string, ShownRun | undefined>;
  /** The runs that the host has started and that are still going, whether or not they are shown. */
  live: RunRecord[];
  /** By flow file: a run has been asked for and has not started yet. */
  starting: Record<string, boolean | undefined>;
  /** Goes up whenever a run starts, ends or is removed. */
  historyVersion: number;
}

const RECENT_MILLISECONDS = 2000;
const QUIET_MILLISECONDS = 1000;

export const useRuns = create<RunsState>(() => ({ shown: {}, live: [], starting: {}, historyVersion: 0 }));

/** The run that is shown for the active flow. */
export function useRun(): ShownRun | undefined {
  const file = useActiveDocument()?.file;
  return useRuns(({ shown }) => (file === undefined ? undefined : shown[file]));
}

export function useStarting(): boolean {
  const file = useActiveDocument()?.file;
  return useRuns(({ starting }) => file !== undefined && starting[file] === true);
}

const shownFor = (file: string) => useRuns.getState().shown[file];

export const currentRun = () => shownFor(activeDocument()?.file ?? "");

function goingRun({ shown, live }: RunsState, file: string | undefined): RunRecord | undefined {
  return file !== undefined && shown[file]?.active ? shown[file] : live.find((run) => run.file === file);
}

/** The run of the active flow that is still going. A past one may be shown meanwhile. */
export const currentLiveRun = () => goingRun(useRuns.getState(), activeDocument()?.file);

export const isBeingDebugged = (file: string | undefined) => goingRun(useRuns.getState(), file)?.debug !== undefined;

export function useLiveRun(): RunRecord | undefined {
  const file = useActiveDocument()?.file;
  return useRuns((state) => goingRun(state, file));
}

export const canStart = () => {
  const file = activeDocument()?.file;
  return file !== undefined && !useRuns.getState().starting[file] && !currentLiveRun();
};

export const historyChanged = () => useRuns.setState(({ historyVersion }) => ({ historyVersion: historyVersion + 1 }));

/** A reload of the page comes back to the same run. */
const storageKey = (file: string) => `run of ${file}`;

function setShown(file: string, run: ShownRun | undefined): void {
  useRuns.setState(({ shown }) => ({ shown: { ...shown, [file]: run } }));
}

function present(record: RunRecord, snapshots: Snapshot[]): ShownRun {
  const active = isActive(record);
  const totals = stepTotals(
    record,
    active ? snapshotBefore(snapshots, record.elapsed - RECENT_MILLISECONDS) : undefined,
  );
  const steps = byName(totals.map((step) => [step.step, step]));
  return { ...record, active, snapshots, steps, bottleneck: record.verdict?.trouble ? record.verdict.step : undefined };
}

const lastHeard = new Map<string, number>();
const fetching = new Set<string>();

async function fetchSnapshots({ id, file, snapshots }: ShownRun): Promise<void> {
  if (fetching.has(id)) return;
  fetching.add(id);
  const added = await host.runSnapshots(id, snapshots.at(-1)?.at ?? -1).finally(() => fetching.delete(id));
  const run = shownFor(file);
  if (run?.id === id && added.length > 0) setShown(file, present(run, thinned([...snapshots, ...added])));
}

/** A child run also gives its flow the values that it had, so that previews show the same rows. */
export function showRun(record: RunRecord): void {
  const before = shownFor(record.file);
  const same = before?.id === record.id;
  if (same && !before.active) return;
  const run = present(record, same ? before.snapshots : []);
  setShown(record.file, run);
  lastHeard.set(record.file, Date.now());
  if (record.entry !== undefined && record.inputs)
    setRunInputs(record.file, asInEarlierRun(record.inputs, runInputsOf(record.file)));
  if (!same) sessionStorage.setItem(storageKey(record.file), record.id);
  // The chart is whole without them, only coarser.
  fetchSnapshots(run).catch(() => {});
}

export function hideRun(file: string): void {
  sessionStorage.removeItem(storageKey(file));
  setShown(file, undefined);
}

/** Starts a run of the active flow once it is trusted, and shows it. `start` gives nothing if the user thinks better of it. */
export async function launch(
  start: (document: FlowDocument, inputs: RunInputs) => Promise<RunRecord | undefined>,
): Promise<void> {
  if (!(await askTrust()) || !canStart()) return;
  const document = activeDocument()!;
  demandApplied(document.flow);
  const setStarting = (value: boolean) =>
    useRuns.setState(({ starting }) => ({ starting: { ...starting, [document.file]: value } }));
  setStarting(true);
  try {
    const record = await start(document, runInputsOf(document.file));
    if (record && shownFor(record.file)?.id !== record.id) showRun(record);
  } finally {
    setStarting(false);
  }
}

/** Shows the flow's run that is still going, or else the one that this page showed before it was reloaded. */
async function restore(file: string): Promise<void> {
  const remembered = sessionStorage.getItem(storageKey(file));
  const going = (await host.listRuns(file, 5)).find(isActive);
  const record = going ?? (remembered === null ? undefined : await host.readRun(remembered));
  if (record && !shownFor(file)) showRun(record);
}

/** No event tells of a run that another program started, nor of what happened while the connection was down. */
function askAfterQuietRuns(): void {
  if (useConnection.getState().lost) return;
  for (const run of Object.values(useRuns.getState().shown)) {
    if (!run?.active || Date.now() - (lastHeard.get(run.file) ?? 0) < QUIET_MILLISECONDS) continue;
    host.readRun(run.id).then(
      (record) => shownFor(run.file)?.id === run.id && showRun(record),
      () => {},
    );
  }
}

function followFlow(from: string, to?: string): void {
  const run = shownFor(from);
  hideRun(from);
  if (to !== undefined && run) showRun({ ...run, file: to });
  historyChanged();
}

function noteLive(record: RunRecord): void {
  useRuns.setState(({ live }) => {
    const others = live.filter(({ id }) => id !== record.id);
    return {
      live: (isActive(record) ? [...others, record] : others).sort((one, other) => one.startedAt - other.startedAt),
    };
  });
}

const fetchLive = () =>
  host.liveRuns().then(
    (live) => useRuns.setState({ live }),
    // The connection is down, and this is asked again when it is back.
    () => {},
  );

export function watchRuns(): void {
  void fetchLive();
  useConnection.subscribe((state, earlier) => state.returns !== earlier.returns && void fetchLive());
  onFlowMoved(followFlow);
  const known = new Set<string>();
  onHostEvent("runChanged", (record) => {
    noteLive(record);
    const isNew = !known.has(record.id);
    const shown = shownFor(record.file);
    if (shown?.id === record.id || (isNew && !shown?.active)) showRun(record);
    if (isNew || !isActive(record)) historyChanged();
    if (isActive(record)) known.add(record.id);
    else {
      known.delete(record.id);
      refreshDesign();
    }
  });
  const restored = new Set<string>();
  onActiveDocument((document) => {
    if (!document || restored.has(document.file)) return;
    restored.add(document.file);
    restore(document.file).catch(() => hideRun(document.file));
  });
  setInterval(askAfterQuietRuns, QUIET_MILLISECONDS);
}
