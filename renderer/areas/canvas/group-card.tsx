import type { NodeProps } from "@xyflow/react";
import { Handle, Position as Side } from "@xyflow/react";
import { createContext, memo, useContext } from "react";
import type { Group } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import { counted, formatBriefly, formatCount } from "../../../shared/run-words.ts";
import { Badge, Icon } from "../../controls/basics/index.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { useRun } from "../../state/runs/store.ts";
import { showBottomTab } from "../../state/window/layout.ts";
import type { GroupNode } from "./elements.ts";
import { ProblemMark } from "./step-card.tsx";

/** Collapses or expands a group, in a canvas that can. */
export const ToggleGroup = createContext<((group: Group) => void) | undefined>(undefined);

function Toggle({ group }: { group: Group }) {
  const toggle = useContext(ToggleGroup);
  if (!toggle) return null;
  const label = `${group.collapsed ? "Expand" : "Collapse"} ${group.name}`;
  return (
    <button
      className="group-toggle nodrag nopan"
      aria-label={label}
      title={label}
      onDoubleClick={(event) => event.stopPropagation()}
      onClick={(event) => {
        event.stopPropagation();
        toggle(group);
      }}
    >
      <Icon name={group.collapsed ? "chevron-right" : "chevron-down"} />
    </button>
  );
}

/** Trouble is never hidden: the card shows that of all its steps. */
function Trouble({ steps }: Pick<Group, "steps">) {
  const run = useRun();
  const problems = useAnalysis()?.problems.filter(({ step }) => step !== undefined && steps.includes(step)) ?? [];
  const totals = steps.flatMap((name) => run?.steps[name] ?? []);
  const rejected = totals.reduce((sum, each) => sum + each.rejected, 0);
  const failed = steps.find((name) => run?.steps[name]?.state === "failed" || run?.error?.step === name);
  return (
    <div className="card-badges">
      {failed !== undefined && (
        <Badge tone="danger" title={`${failed} failed`} onClick={() => showBottomTab("Log")}>
          failed
        </Badge>
      )}
      {rejected > 0 && (
        <Badge tone="danger" title={`${formatCount(rejected)} rejected`} onClick={() => showBottomTab("Errors")}>
          {formatBriefly(rejected)}
        </Badge>
      )}
      <ProblemMark problems={problems.map((each) => ({ ...each, message: `${each.step}: ${each.message}` }))} />
    </div>
  );
}

const Contents = memo(function Contents({ data: { group, height, isJob, holdsSelection } }: Pick<GroupNode, "data">) {
  const size = isJob
    ? `${group.steps.length} ${group.steps.length === 1 ? "entry" : "entries"}`
    : counted(group.steps.length, "step");
  const detail = group.disabled ? `${size} · disabled` : size;
  if (!group.collapsed) {
    return (
      <>
        <div className="group-frame" style={{ height }} data-active={!group.disabled} />
        <div className="group-title">
          <Toggle group={group} />
          <strong className="truncate">{group.name}</strong>
          <span className="truncate">{detail}</span>
        </div>
      </>
    );
  }
  return (
    <>
      <div className="card group-card" data-active={!group.disabled} data-trail={holdsSelection ? "on" : undefined}>
        <div className="card-head">
          <Toggle group={group} />
          <div title={[group.name, ...group.steps.map((name) => `· ${name}`)].join("\n")}>
            <strong className="truncate">{group.name}</strong>
            <span className="truncate">{detail}</span>
          </div>
        </div>
      </div>
      <Trouble steps={group.steps} />
      <Handle type="target" id={MAIN} position={Side.Left} className="port" data-absent />
      <Handle type="source" id="0" position={Side.Right} className="port" data-absent />
    </>
  );
});

/** An open group's node is only its title, so that what lies in its frame is pointed at as anywhere else. */
export const GroupCard = ({ data }: NodeProps<GroupNode>) => <Contents data={data} />;
