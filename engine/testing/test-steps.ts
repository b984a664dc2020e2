import { onTestFinished } from "vitest";
import type { Flow, Hop, Step } from "../../shared/flow.ts";
import { emptyFlow } from "../../shared/flow.ts";
import { stepRegistry } from "../sdk/registry.ts";
import { setting } from "../sdk/settings.ts";
import type { StepDefinition, StepPlan } from "../sdk/step.ts";

let count = 0;

/** A step made for one test. Its fields are its input's unless the plan says otherwise. */
export function testStep(plan: Partial<StepPlan>, definition: Partial<StepDefinition> = {}): Omit<Step, "name"> {
  const type = `test-${++count}`;
  const whole: StepDefinition = {
    label: type,
    icon: "flask-conical",
    help: "For a test.",
    settings: setting.object({}),
    caption: () => "",
    plan: (_, { input }) => ({ kind: "ordered", fields: input, open: () => ({ process: (batch) => batch }), ...plan }),
    examples: [],
    ...definition,
  };
  stepRegistry.set(type, { group: "test", load: async () => whole });
  onTestFinished(() => void stepRegistry.delete(type));
  return { type, settings: {} };
}

/** A flow from steps by name, and chains such as `In > Filter:true > Join/lookup`. A step that is only named is a Dummy. */
export function flowOf(steps: Record<string, Partial<Step>>, ...chains: string[]): Flow {
  const hops = chains.flatMap((chain) => {
    const ends = chain.split(" > ").map((end) => /^([^:/]+)(?:\/([^:]+))?(?::(.+))?$/.exec(end)!);
    return ends
      .slice(1)
      .map(([, to, input], index): Hop => ({ from: ends[index][1], output: ends[index][3], to, input }));
  });
  const names = new Set([...hops.flatMap(({ from, to }) => [from, to]), ...Object.keys(steps)]);
  const all = [...names].map((name): Step => ({ name, type: "dummy", settings: {}, ...steps[name] }));
  return { ...emptyFlow("transformation", "test"), steps: all, hops };
}

export const numbered = (rows: number) => ({
  fields: { n: "integer" as const },
  rows: Array.from({ length: rows }, (_, index) => [index + 1]),
});
