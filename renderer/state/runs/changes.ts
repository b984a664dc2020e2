import { create } from "zustand";
import type { ChangesSinceRun } from "../../../shared/api/runs.ts";
import { host } from "../../host.ts";
import { activeDocument, onActiveDocument } from "../flows/store.ts";
import { currentRun, useRun, useRuns } from "./store.ts";
import { onBoard } from "../../server.ts";

const PAUSE_MILLISECONDS = 300;

/** `changes` is missing if they cannot be told, as when the history cannot be written. */
const useAnswer = create<{ run?: string; changes?: ChangesSinceRun }>(() => ({}));

/** How the active flow differs from the version that its shown run used. */
export function useChangesSinceRun(): ChangesSinceRun | undefined {
  const id = useRun()?.id;
  return useAnswer(({ run, changes }) => (run === id ? changes : undefined));
}

/** What a step of the active flow was called in the shown run. Nothing if it was no part of that run. */
export function useNameInRun(step: string): string | undefined {
  const changes = useChangesSinceRun();
  return changes ? changes.steps.find(([, present]) => present === step)?.[0] : step;
}

/** What a step of the shown run is called in the active flow. Nothing if it is gone. */
export const presentName = (step: string, changes: ChangesSinceRun | undefined) =>
  changes ? changes.steps.find(([earlier]) => earlier === step)?.[1] : step;

/** The board draws the very flow that ran. */
export const useHasCompared = (run: string | undefined) => useAnswer((answer) => answer.run === run) || onBoard;

export function watchChangesSinceRun(): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  async function compare(): Promise<void> {
    const [run, document] = [currentRun()?.id, activeDocument()];
    if (run === undefined || !document) return;
    const changes = await host.changesSinceRun(run, document).catch(() => undefined);
    if (currentRun()?.id === run) useAnswer.setState({ run, changes });
  }
  function request(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void compare(), useAnswer.getState().run === currentRun()?.id ? PAUSE_MILLISECONDS : 0);
  }
  onActiveDocument(request);
  useRuns.subscribe(({ shown }, earlier) => {
    const file = activeDocument()?.file ?? "";
    if (shown[file]?.id !== earlier.shown[file]?.id) request();
  });
}
