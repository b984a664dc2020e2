import type { Problem } from "../../../../shared/analysis.ts";
import { Unanswered } from "../../../runtime/planning/plan-step.ts";
import type { CheckedStep, Checking } from "./checked-step.ts";
import { CHECK_QUESTION, problemOf } from "./checked-step.ts";

/** What a step's own `check` finds. A file that is not there is only a warning, as a job may yet bring it. */
export async function sourceProblems({ step, settings, plan }: CheckedStep, { ask }: Checking): Promise<Problem[]> {
  // A step that it waits for may write the file.
  if (!plan?.check || step.waitFor?.length) return [];
  try {
    await ask({ step, settings, inputs: {}, index: CHECK_QUESTION }, () => plan.check!());
    return [];
  } catch (error) {
    if (error instanceof Unanswered) return [];
    const problem = problemOf(step, "error", error);
    return [/^files?$/.test(String(problem.setting?.[0])) ? { ...problem, severity: "warning" } : problem];
  }
}
