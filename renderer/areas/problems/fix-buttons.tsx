import type { Problem } from "../../../shared/analysis.ts";
import { applyFix, isApplied } from "../../../shared/fixes.ts";
import { Button } from "../../controls/basics/index.ts";
import { editStep, selectStep, useActiveDocument } from "../../state/flows/store.ts";
import { onBoard } from "../../server.ts";
import "./problems.css";

/** A button for each fix of a problem or of a failed run. One that the step has already is ticked. */
export function FixButtons({ step: name, fixes = [] }: Pick<Problem, "step" | "fixes">) {
  const step = useActiveDocument()?.flow.steps.find((each) => each.name === name);
  if (onBoard || !step || fixes.length === 0) return null;
  return (
    <div className="fixes" role="group" aria-label={`Fixes for ${step.name}`}>
      {fixes.map((fix) => {
        const applied = isApplied(step.settings, fix);
        function apply() {
          editStep(name!, ({ settings }) => applyFix(settings, fix));
          selectStep(name!);
        }
        return (
          <Button key={fix.label} icon={applied ? "check" : "wand-sparkles"} disabled={applied} onClick={apply}>
            {fix.label}
          </Button>
        );
      })}
    </div>
  );
}
