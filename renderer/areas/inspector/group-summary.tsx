import type { Group } from "../../../shared/flow.ts";
import { Button, Empty } from "../../controls/basics/index.ts";
import { runCommand } from "../../controls/commands/registry.ts";

export const GroupSummary = ({ group: { name, steps, collapsed, disabled } }: { group: Group }) => (
  <Empty icon="group" title={name}>
    {disabled ? "This group is disabled: " : "This group holds "}
    {steps.join(", ")}.
    <span className="group-actions">
      <Button onClick={() => runCommand(collapsed ? "group.expand" : "group.collapse")}>
        {collapsed ? "Expand" : "Collapse"}
      </Button>
      <Button onClick={() => runCommand(disabled ? "flow.enable" : "flow.disable")}>
        {disabled ? "Enable" : "Disable"}
      </Button>
      <Button onClick={() => runCommand("group.rename")}>Rename…</Button>
    </span>
  </Empty>
);
