import type { BriefRun } from "../../../shared/overview.ts";
import { Icon } from "../../controls/basics/index.ts";
import { statusLooks, toneOf } from "./words.ts";
import "./overview.css";

export function StatusIcon({ run, size = 16 }: { run: Pick<BriefRun, "status" | "rejected">; size?: number }) {
  const { icon, label } = statusLooks[run.status];
  const tone = toneOf(run);
  return (
    <span className="status-icon" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon name={tone === "warning" ? "circle-alert" : icon} size={size} />
    </span>
  );
}
