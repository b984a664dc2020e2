import type { Analysis, Problem } from "../../../../shared/analysis.ts";
import type { Flow, Settings } from "../../../../shared/flow.ts";
import { analyseJob } from "../../../runtime/jobs/job-graph.ts";
import type { Ask, PlanObserver } from "../../../runtime/planning/plan-step.ts";
import { analysisOf, planFlow } from "../../../runtime/planning/plan.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { loggingSettings } from "../../../sdk/logging-settings.ts";
import { parseSettings } from "../../../sdk/parse-settings.ts";
import { checkpointSettings } from "../../../storage/checkpoints/settings.ts";
import type { CheckedStep } from "./checked-step.ts";
import { checkedStep } from "./checked-step.ts";
import { ownInputProblems } from "./own-inputs.ts";
import { sourceProblems } from "./sources.ts";
import { tableProblems } from "./tables.ts";

/** Boxes that no step's plan reads: the flow's own settings, and the numbers that all steps have. */
function mistypedBoxes(flow: Flow, environment: Environment): Problem[] {
  const expand = (text: string) => environment.expand(text);
  const ofFlow = [
    ...(parseSettings(loggingSettings, flow.logging ?? {}, expand).errors ?? []),
    ...(parseSettings(checkpointSettings, flow.checkpoints ?? {}, expand).errors ?? []),
  ];
  const ofSteps = flow.steps.flatMap(({ name, mistyped = [] }) =>
    mistyped.map(({ message }) => ({ step: name, message })),
  );
  return [...ofFlow.map(({ message }) => ({ message })), ...ofSteps].map((each) => ({ severity: "error", ...each }));
}

/** Plans a flow, and then looks for what a run would only meet once it had started. */
export async function planAndCheck(flow: Flow, environment: Environment, ask: Ask): Promise<Analysis> {
  const implied = new Map<string, Settings>();
  const observer: PlanObserver = {
    fieldUsed() {},
    implied: (step, setting, value) => void implied.set(step, { ...implied.get(step), [setting]: value }),
  };
  const flowPlan = flow.kind === "job" ? undefined : await planFlow(flow, { environment, ask, observer });
  const analysis = flowPlan ? analysisOf(flowPlan) : await analyseJob(flow, environment);

  const steps: CheckedStep[] = [];
  for (const step of flow.steps.filter(({ name }) => analysis.steps[name]?.active)) {
    const checked = await checkedStep(step, flow, environment, implied.get(step.name));
    if (checked) steps.push({ ...checked, plan: flowPlan?.steps.get(step.name)?.plan });
  }
  const isSound = ({ step }: CheckedStep) =>
    !analysis.problems.some((problem) => problem.step === step.name && problem.severity === "error");
  const checking = { flow, steps, environment, ask };
  const found = await Promise.all(
    steps
      .filter(isSound)
      .flatMap((step) => [sourceProblems, tableProblems, ownInputProblems].map((check) => check(step, checking))),
  );
  return { ...analysis, problems: [...analysis.problems, ...mistypedBoxes(flow, environment), ...found.flat()] };
}
