import { create } from "zustand";
import type { PreviewTable } from "../../../shared/api/preview.ts";
import type { ScanAnswers, Scanned, ScanProgress, ScanRequest } from "../../../shared/api/profile.ts";
import { messageOf, toastError } from "../../controls/basics/toast.tsx";
import { host } from "../../host.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { usePreview } from "../../state/design/preview.ts";

const PROGRESS_MILLISECONDS = 200;
const MOST_KEPT = 8;

/** A reading of all the rows of which a previewed table is the sample. */
export interface ScanState<Answer = unknown> {
  id: string;
  table: string;
  request: string;
  /** While it goes on. */
  progress?: ScanProgress;
  scanned?: Scanned<Answer>;
  error?: string;
}

const useScans = create<{ scans: ScanState[] }>(() => ({ scans: [] }));

const change = (edit: (scans: ScanState[]) => ScanState[]) =>
  useScans.setState(({ scans }) => ({ scans: edit(scans) }));

const isOf = (table: PreviewTable, request?: ScanRequest) => (scan: ScanState) =>
  scan.table === table.id && scan.request === JSON.stringify(request);

export function useScan<Request extends ScanRequest>(table: PreviewTable, request: Request | undefined) {
  const scan = useScans(({ scans }) => scans.find(isOf(table, request)));
  return scan as ScanState<ScanAnswers[Request["kind"]]> | undefined;
}

/** Stops those that are chosen, if they are still going. */
export function stopScans(chosen: (scan: ScanState) => boolean): void {
  const stopped = useScans.getState().scans.filter((scan) => scan.progress && chosen(scan));
  for (const { id } of stopped) host.stopScan(id).catch(toastError);
  if (stopped.length > 0) change((scans) => scans.filter((scan) => !stopped.includes(scan)));
}

/** It takes the place of any scan that is still going. */
export function startScan(table: PreviewTable, request: ScanRequest): void {
  const { subject, loading, failure } = usePreview.getState();
  // The table is then of the flow as it was.
  if (loading || failure) return;
  const isSame = isOf(table, request);
  if (useScans.getState().scans.some((scan) => isSame(scan) && !scan.error)) return;
  stopScans(() => true);
  const id = `${table.id} ${Math.random()}`;
  const started = { id, table: table.id, request: JSON.stringify(request), progress: { rows: 0 } };
  change((scans) => [...scans.filter((scan) => !isSame(scan)).slice(1 - MOST_KEPT), started]);
  const note = (news: Partial<ScanState>) =>
    change((scans) => scans.map((scan) => (scan.id === id && scan.progress ? { ...scan, ...news } : scan)));
  const timer = setInterval(() => {
    // If the connection is lost, the scan's own call says so.
    host.scanProgress(id).then(
      (progress) => progress && note({ progress }),
      () => {},
    );
  }, PROGRESS_MILLISECONDS);
  const { step, hop } = subject!;
  void host
    .scanRows(id, currentDraft(), { step, port: table.port, hopTo: hop?.to, fields: table.fields }, request)
    .then(
      (scanned) => note({ progress: undefined, ...(scanned ? { scanned } : { error: "The reading was stopped" }) }),
      (error) => note({ progress: undefined, error: messageOf(error) }),
    )
    .finally(() => clearInterval(timer));
}

// After an edit, or with another step selected, nobody waits for the answer.
usePreview.subscribe(({ preview }) => stopScans((scan) => !preview?.tables.some(({ id }) => id === scan.table)));
