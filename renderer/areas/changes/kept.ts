import { create } from "zustand";
import type { KeptStep } from "../../../shared/api/changes.ts";
import type { ScanProgress } from "../../../shared/api/profile.ts";
import { messageOf, toast, toastError } from "../../controls/basics/index.ts";
import { host } from "../../host.ts";
import { currentDraft, onDraftChange } from "../../state/design/draft.ts";
import { previewAgain, usePreview } from "../../state/design/preview.ts";
import { askTrust } from "../../state/flows/store.ts";
import { useActiveTab } from "../../state/flows/tabs.ts";
import { useTrustStore } from "../../state/flows/trust.ts";

const PROGRESS_MILLISECONDS = 300;
/** Previews check for themselves, so the cards may wait for a pause in typing. */
const CHECK_PAUSE_MILLISECONDS = 250;

interface Keeping {
  id: string;
  file: string;
  step: string;
  progress: ScanProgress;
}

export const useKept = create<{ file?: string; kept: KeptStep[]; keeping?: Keeping }>(() => ({ kept: [] }));

export function keptAt(step: string | undefined): KeptStep | undefined {
  const { file, kept } = useKept.getState();
  return file === currentDraft().file ? kept.find((each) => each.step === step) : undefined;
}

export function useKeptAt(step: string) {
  const active = useActiveTab((tab) => tab?.file);
  const kept = useKept((state) => (state.file === active ? state.kept.find((each) => each.step === step) : undefined));
  const keeping = useKept((state) =>
    state.keeping?.file === active && state.keeping?.step === step ? state.keeping : undefined,
  );
  return { kept, keeping };
}

let timer: number | undefined;
let turn = 0;

async function checkKept(): Promise<void> {
  const draft = currentDraft();
  const mine = ++turn;
  if (draft.flow.kind !== "transformation" || draft.flow.steps.length === 0)
    return useKept.setState({ file: undefined });
  // Whatever keeps the flow from being looked at is among its problems.
  const { kept = [], dropped = [] } = (await host.keptSteps(draft).catch(() => undefined)) ?? {};
  for (const { step, reason } of dropped) toast(`The rows kept at "${step}" were dropped, as ${reason}.`);
  if (mine === turn) useKept.setState({ file: draft.file, kept });
}

export function watchKept(): void {
  const soon = () => {
    clearTimeout(timer);
    timer = window.setTimeout(() => void checkKept(), CHECK_PAUSE_MILLISECONDS);
  };
  onDraftChange(soon);
  useTrustStore.subscribe(soon);
  usePreview.subscribe(
    ({ preview }, earlier) => preview !== earlier.preview && useKept.getState().kept.length > 0 && soon(),
  );
}

/** Tells how far a scan has come, until it ends. */
export async function withProgress<Answer>(id: string, scan: Promise<Answer>, tell: (progress: ScanProgress) => void) {
  let isGoing = true;
  // If the connection is lost, the scan's own call says so.
  const ask = () =>
    host.scanProgress(id).then(
      (progress) => progress && isGoing && tell(progress),
      () => {},
    );
  const asking = setInterval(() => void ask(), PROGRESS_MILLISECONDS);
  try {
    return await scan;
  } finally {
    isGoing = false;
    clearInterval(asking);
  }
}

export function stopKeeping(): void {
  const { keeping } = useKept.getState();
  if (keeping) host.stopScan(keeping.id).catch(toastError);
}

export async function keepRows(step: string): Promise<void> {
  if (!(await askTrust()) || useKept.getState().keeping) return;
  const draft = currentDraft();
  const id = crypto.randomUUID();
  const tell = (progress: ScanProgress) => useKept.setState({ keeping: { id, file: draft.file, step, progress } });
  tell({ rows: 0 });
  try {
    await withProgress(id, host.keepRows(id, draft, step), tell);
    await checkKept();
    previewAgain();
  } catch (error) {
    toastError(`The rows of "${step}" were not kept. ${messageOf(error)}`);
  } finally {
    useKept.setState({ keeping: undefined });
  }
}

export async function dropRows(step: string): Promise<void> {
  await host.dropKeptRows(currentDraft().file, step);
  await checkKept();
  previewAgain();
}
