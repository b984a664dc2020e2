import { create } from "zustand";
import type { Pause, Resumption } from "../../../shared/debug.ts";
import type { Flow, Settings } from "../../../shared/flow.ts";
import { activeDocument, currentSelection } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { currentRun } from "../../state/runs/store.ts";
import { messageOf } from "../../controls/basics/index.ts";

interface Draft {
  /** The run and the pause that it belongs to. */
  of?: string;
  values: NonNullable<Resumption["values"]>;
  /** Why the run did not take it. */
  refusal?: string;
}

const untouched: Draft = { values: {} };
const useStore = create<Draft>(() => untouched);

export const currentPause = () => currentRun()?.debug?.pause;

const keyOf = (run: string | undefined, pause: Pause | undefined) => `${run} ${pause?.id}`;
const draftOf = (key: string, draft: Draft) => (draft.of === key ? draft : untouched);

/** What the user has typed into the paused row. */
export const useDraft = (run: string, pause: Pause | undefined) =>
  useStore((draft) => draftOf(keyOf(run, pause), draft));

function currentDraft(): Draft {
  const of = keyOf(currentRun()?.id, currentPause());
  return { ...draftOf(of, useStore.getState()), of, refusal: undefined };
}

export function editValue(field: string, text: string | null): void {
  const draft = currentDraft();
  useStore.setState({ ...draft, values: { ...draft.values, [field]: text } });
}

/** The step's settings in the side panel, if they are no longer those that the run has. */
export function editedSettings(flow: Flow | undefined, pause: Pick<Pause, "step" | "settings">): Settings | undefined {
  const settings = flow?.steps.find(({ name }) => name === pause.step)?.settings;
  return JSON.stringify(settings) === JSON.stringify(pause.settings) ? undefined : settings;
}

/** Lets the paused row go on with the user's edits. Returns whether the run took them. */
export async function goOn(how: Resumption): Promise<boolean> {
  const [run, pause, draft] = [currentRun()!, currentPause()!, currentDraft()];
  const settings = pause.whyFixedSettings ? undefined : editedSettings(activeDocument()?.flow, pause);
  try {
    await host.resumeRow(run.id, pause.id, { values: how.skip ? undefined : draft.values, settings, ...how });
    return true;
  } catch (error) {
    useStore.setState({ ...draft, refusal: messageOf(error) });
    return false;
  }
}

/** From a pause between rows, the next row is that of the selected step, or of the first one that is at work. */
export async function nextRow(): Promise<unknown> {
  if (currentPause()) return goOn({ nextRow: true });
  const { id, metrics } = currentRun()!;
  const step = currentSelection().steps.at(0) ?? metrics.find(({ state }) => state === "running")?.step;
  return step !== undefined && host.nextRow(id, step);
}
