import type { ReactNode } from "react";
import type { CheckResult } from "../../../shared/checks.ts";
import { countChecks, worstFirst } from "../../../shared/checks.ts";
import { Badge } from "../../controls/basics/index.ts";

const tones = { failed: "danger", warned: "warning", passed: undefined } as const;

interface ChecksButtonProps {
  checks: CheckResult[];
  chosen: boolean;
  onChoose(): void;
}

export function ChecksButton({ checks, chosen, onChoose }: ChecksButtonProps) {
  const [{ outcome }] = worstFirst(checks);
  return (
    <button type="button" className="cause" data-outcome={outcome} aria-current={chosen} onClick={onChoose}>
      <strong>Checks</strong>
      <Badge tone={tones[outcome]}>{outcome}</Badge>
      <span className="truncate muted">{countChecks(checks)}</span>
    </button>
  );
}

/** What each check of a run has found, with `children` below. */
export function CheckResults({ checks, children }: { checks: CheckResult[]; children: ReactNode }) {
  return (
    <div className="check-results" role="group" aria-label="Results of the checks" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Outcome</th>
            <th>Check</th>
            <th>Found</th>
            <th>In</th>
          </tr>
        </thead>
        <tbody>
          {worstFirst(checks).map(({ outcome, check, finding, step }, index) => (
            <tr key={index}>
              <td>
                <Badge tone={tones[outcome]}>{outcome}</Badge>
              </td>
              <td>{check}</td>
              <td>{finding}</td>
              <td className="muted">{step}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {children}
    </div>
  );
}
