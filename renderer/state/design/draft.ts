import type { Draft } from "../../../shared/api/design.ts";
import { emptyFlow } from "../../../shared/flow.ts";
import { runInputsOf, useGivenInputs } from "../project/run-inputs.ts";
import { currentProject, useProjectStore } from "../project/project.ts";
import { useTrustStore } from "../flows/trust.ts";
import { activeDocument, onActiveDocument } from "../flows/store.ts";
import { onHostEvent, useConnection } from "../../host.ts";

/** The active flow with its run's inputs. With no flow open, an empty one stands for the project. */
export function currentDraft(): Draft {
  const document = activeDocument() ?? { file: currentProject()?.file ?? "", flow: emptyFlow("transformation", "") };
  return { ...document, inputs: runInputsOf(document.file) };
}

/** Calls `listener` when something outside the flow changes what it means. */
export function onSurroundings(listener: () => void): void {
  useGivenInputs.subscribe(listener);
  useProjectStore.subscribe(listener);
  // The host knew all along what the window hears for the first time.
  useTrustStore.subscribe(({ trusted }, earlier) => {
    if (Object.entries(earlier.trusted).some(([file, was]) => trusted[file] !== was)) listener();
  });
  useConnection.subscribe((state, earlier) => state.returns !== earlier.returns && listener());
  onHostEvent("analysisOutdated", listener);
  // Files may have been edited in another program meanwhile.
  window.addEventListener("focus", listener);
}

/** Calls `listener` when the active flow, or what it means, changes. Moving a step or writing a note does neither. */
export function onDraftChange(listener: () => void): void {
  let last: unknown[] = [];
  onActiveDocument((document) => {
    const { layout: _, notes: __, ...meaning } = document?.flow ?? {};
    const parts = [document?.file, ...Object.values(meaning)];
    if (parts.length === last.length && parts.every((part, index) => part === last[index])) return;
    last = parts;
    listener();
  });
  onSurroundings(listener);
}
