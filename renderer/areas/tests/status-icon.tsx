import { Icon } from "../../controls/basics/index.ts";
import type { TestStatus } from "./test-runs.ts";

const looks: Record<TestStatus, { icon: string; label: string }> = {
  unknown: { icon: "flask-conical", label: "not run" },
  running: { icon: "loader-circle", label: "running" },
  passed: { icon: "circle-check", label: "passed" },
  failed: { icon: "circle-x", label: "failed" },
};

export function StatusIcon({ status }: { status: TestStatus }) {
  const { icon, label } = looks[status];
  return (
    <span className="test-status" role="img" aria-label={label} data-status={status}>
      <Icon name={icon} className={status === "running" ? "spin" : undefined} />
    </span>
  );
}
