import type { Choice } from "../../controls/commands/picker.tsx";
import { stepType } from "../../state/flows/step-types.ts";
import { activeDocument, selectStep } from "../../state/flows/tabs.ts";
import { StepIcon } from "../../controls/basics/index.ts";
import { focusCanvas } from "./view.ts";

const textsIn = (value: unknown): string[] => {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(textsIn);
  return typeof value === "string" ? [value] : [];
};

function goTo(name: string): void {
  selectStep(name);
  focusCanvas();
}

/** The steps of the active flow, to be found by name, type, description or the text of any setting. */
export function stepChoices(choose = goTo): Choice[] {
  return (activeDocument()?.flow.steps ?? []).map(({ name, type: typeName, description = "", settings }) => {
    const type = stepType(typeName);
    const hint = type?.label ?? typeName;
    const words = [hint, description, ...textsIn(settings)];
    return { label: name, words, hint, icon: <StepIcon type={type} size={20} />, run: () => choose(name) };
  });
}
