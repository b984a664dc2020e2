import type { Flow } from "../../../shared/flow.ts";
import { mapSettings } from "../../../shared/settings.ts";

/** `${NAME}`, and a name in quotes that an expression or script asks for. */
export const USE = /(?<=\$\{)[^{}]+(?=\})|(?<=\b(?:variable|getVariable|getParameterValue)\(\s*["'])[^"'$]+(?=["'])/gi;

type TextChange = (text: string, path: string, step?: string) => string;

/** Copies a value with each text in it changed. */
const mapTexts = <Value>(value: Value, change: TextChange, step?: string) =>
  mapSettings({}, value, (each, _, path) =>
    typeof each === "string" ? change(each, path.join("."), step) : each,
  ) as Value;

/** The parts of a flow in which variables are replaced. */
export function withTexts(flow: Flow, change: TextChange): Flow {
  const { parameters, connections, logging, checkpoints } = flow;
  const parts = Object.entries({ parameters, connections, logging, checkpoints }).filter(([, part]) => part);
  const steps = flow.steps.map((step) => ({ ...step, settings: mapTexts(step.settings, change, step.name) }));
  return { ...flow, ...mapTexts(Object.fromEntries(parts), change), steps };
}
