import { useMemo } from "react";
import { create } from "zustand";
import type { DraftAnalysis } from "../../../shared/api/design.ts";
import type { FieldTrail } from "../../../shared/field-trail.ts";
import { fieldTrail } from "../../../shared/field-trail.ts";
import { host } from "../../host.ts";
import { messageOf, toastError } from "../../controls/basics/toast.tsx";
import { currentDraft, onDraftChange } from "./draft.ts";
import { useProject, useSelection } from "../flows/store.ts";
import { useActiveTab } from "../flows/tabs.ts";

const PAUSE_MILLISECONDS = 40;

export const useAnalyses = create<Record<string, DraftAnalysis>>(() => ({}));
const useFollowed = create<{ followed?: { step: string; field: string } }>(() => ({}));

/** The latest analysis of the active flow. It may be an edit behind. */
export function useAnalysis(): DraftAnalysis | undefined {
  const project = useProject();
  const file = useActiveTab((tab) => tab?.document?.file) ?? project?.file ?? "";
  return useAnalyses((analyses) => analyses[file]);
}

/** Has sources asked again for their fields and rows. */
export const refreshDesign = () => void host.forgetAnswers().catch(toastError);

/** Keeps the analysis up to date, with one request under way at a time. */
export function watchAnalysis(): void {
  let [wanted, busy] = [false, false];
  async function analyse() {
    wanted = false;
    const draft = currentDraft();
    const analysis = await host.analyse(draft).catch((error): DraftAnalysis => {
      const nothing = { steps: {}, variables: {}, passwords: [], quotedFields: {}, connections: {} };
      return { ...nothing, problems: [{ severity: "error", message: messageOf(error) }] };
    });
    // These are keyed by the user's names, and a step or field may be called `constructor`.
    const { steps, variables, quotedFields, connections } = analysis;
    const ports = Object.values(steps).flatMap(({ inputFields, outputFields }) => [inputFields, outputFields]);
    for (const named of [steps, variables, quotedFields, connections, ...ports]) Object.setPrototypeOf(named, null);
    useAnalyses.setState({ [draft.file]: analysis });
    busy = false;
    if (wanted) request();
  }
  function request() {
    wanted = true;
    if (busy || !currentDraft().file) return;
    busy = true;
    if (currentDraft().file in useAnalyses.getState()) setTimeout(() => void analyse(), PAUSE_MILLISECONDS);
    else void analyse();
  }
  onDraftChange(request);
}

/** Shows where a field of a step comes from and goes, for as long as that step is selected. Again, it stops. */
export function followField(step: string, field?: string): void {
  useFollowed.setState(({ followed }) => ({
    followed:
      field === undefined || (followed?.step === step && followed.field === field) ? undefined : { step, field },
  }));
}

export function useFieldTrail(): FieldTrail | undefined {
  const { steps, hops } = useSelection();
  const selected = steps[0] ?? hops[0]?.from;
  const followed = useFollowed((state) => (state.followed?.step === selected ? state.followed : undefined));
  const flow = useActiveTab((tab) => followed && tab?.document?.flow);
  const analysis = useAnalysis();
  return useMemo(
    () => flow && analysis && followed && fieldTrail(flow, analysis, followed.step, followed.field),
    [flow, analysis, followed],
  );
}
