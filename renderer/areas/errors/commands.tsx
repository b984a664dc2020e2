import { formatCount } from "../../../shared/run-words.ts";
import { registerBadge } from "../../state/window/badges.tsx";
import { useRun } from "../../state/runs/store.ts";
import { Badge } from "../../controls/basics/index.ts";

function ErrorCount({ tab }: { tab: string }) {
  const count = useRun()?.rejectedRows;
  return tab === "Errors" && count ? <Badge tone="danger">{formatCount(count)}</Badge> : null;
}

registerBadge("bottom-tab", ErrorCount);
