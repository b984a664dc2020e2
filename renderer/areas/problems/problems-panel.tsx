import type { Problem } from "../../../shared/analysis.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { useTrusted } from "../../state/flows/store.ts";
import type { BottomTab } from "../../state/window/layout.ts";
import { revealSetting } from "../../state/design/reveal.ts";
import { Badge, Empty, Icon } from "../../controls/basics/index.ts";
import { FixButtons } from "./fix-buttons.tsx";
import "./problems.css";

const isError = ({ severity }: Problem) => severity === "error";

export function ProblemCount({ tab }: { tab: BottomTab }) {
  const problems = useAnalysis()?.problems ?? [];
  if (tab !== "Problems" || problems.length === 0) return null;
  return (
    <Badge tone={problems.some(isError) ? "danger" : "warning"} aria-hidden>
      {problems.length}
    </Badge>
  );
}

export function ProblemsPanel() {
  const problems = useAnalysis()?.problems ?? [];
  const trusted = useTrusted();
  if (problems.length === 0) {
    return (
      <Empty icon="circle-check" title="No problems">
        Missing fields, wrong types and undefined variables appear here as you edit.
        {!trusted && " Fields that come from files and databases are checked once the project is trusted."}
      </Empty>
    );
  }
  return (
    <ul className="problems" aria-label="Problems">
      {problems
        .toSorted((one, other) => Number(isError(other)) - Number(isError(one)))
        .map((problem, index) => (
          <li key={index}>
            <button
              type="button"
              data-severity={problem.severity}
              onClick={() => revealSetting(problem.step, problem.setting)}
            >
              <Icon
                name={isError(problem) ? "circle-x" : "triangle-alert"}
                aria-hidden={false}
                aria-label={problem.severity}
              />
              <b>{problem.step ?? "Flow"}</b> <span>{problem.message}</span>
            </button>
            <FixButtons step={problem.step} fixes={problem.fixes} />
          </li>
        ))}
    </ul>
  );
}
