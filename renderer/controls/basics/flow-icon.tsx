import type { FlowKind } from "../../../shared/flow.ts";
import { Icon } from "./index.ts";

const icons: Record<FlowKind, string> = { transformation: "workflow", job: "list-checks" };

/** A flow of no known kind is one that could not be opened. */
export const FlowIcon = ({ kind }: { kind: FlowKind | undefined }) => (
  <Icon name={kind ? icons[kind] : "file-warning"} />
);
