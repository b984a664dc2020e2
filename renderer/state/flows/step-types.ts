import { create } from "zustand";
import type { StepType } from "../../../shared/analysis.ts";
import type { FlowKind } from "../../../shared/flow.ts";
import { host } from "../../host.ts";
import { activeDocument, useActiveTab } from "./tabs.ts";
import { loadConnectionTypes } from "../project/connection-types.ts";

const useCatalog = create<{ types: StepType[] }>(() => ({ types: [] }));

export const useStepTypes = () => useCatalog(({ types }) => types);

export const stepTypes = () => useCatalog.getState().types;

/** A step and an entry may share the name of their type, so the kind of flow decides. */
export const stepType = (type: string, kind: FlowKind | undefined = activeDocument()?.flow.kind) =>
  stepTypes().find((each) => each.type === type && each.flowKind === kind);

export function useStepType(type: string): StepType | undefined {
  const kind = useActiveTab((tab) => tab?.document?.flow.kind);
  return useCatalog(() => stepType(type, kind));
}

export const setStepTypes = (types: StepType[]) => useCatalog.setState({ types });

let latest = 0;

/** The types depend on the flow or project in view, which may have plugins. */
export async function loadStepTypes(file?: string): Promise<void> {
  const asked = ++latest;
  const [types] = await Promise.all([host.stepTypes(file), loadConnectionTypes(file)]);
  const names = (list: StepType[]) => list.map(({ type, label }) => `${type} ${label}`).join();
  if (asked === latest && names(types) !== names(stepTypes())) setStepTypes(types);
}
