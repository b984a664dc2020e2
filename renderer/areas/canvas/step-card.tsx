import type { NodeProps } from "@xyflow/react";
import { Handle, Position as Side } from "@xyflow/react";
import { memo } from "react";
import type { Problem } from "../../../shared/analysis.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { counted, formatBriefly, formatCount, nounFor } from "../../../shared/run-words.ts";
import { useAnalysis, useFieldTrail } from "../../state/design/analysis.ts";
import { useStepType } from "../../state/flows/step-types.ts";
import { Badges } from "../../state/window/badges.tsx";
import { showBottomTab } from "../../state/window/layout.ts";
import { EntryStatus } from "../jobs/entry-status.tsx";
import { useRun } from "../../state/runs/store.ts";
import { Badge, Icon, StepIcon } from "../../controls/basics/index.ts";
import { portsOf } from "./edits.ts";
import type { StepNode } from "./elements.ts";
import { isActive, outputHeight } from "./elements.ts";
import { useChangesSinceRun, useHasCompared, useNameInRun } from "../../state/runs/changes.ts";

const stateIcons = {
  idle: "circle-dashed",
  running: "play",
  finished: "check",
  failed: "x",
  stopped: "square",
};

function RunFigures({ name }: { name: string }) {
  const run = useRun();
  if (run?.kind === "job") return <EntryStatus name={name} />;
  const totals = run?.steps[name];
  if (!run || !totals) return null;
  const { state, written, rejected, load, rate } = totals;
  const isBottleneck = run.bottleneck === name;
  const running = state === "running" && run.active;
  const isCramped = (running || isBottleneck) && written > 9999;
  const total = isCramped ? `${formatBriefly(written)} ${nounFor(written, "row")}` : counted(written, "row");
  const rows = isBottleneck && running ? `${formatBriefly(rate)} rows/s` : total;
  return (
    <div className="card-figures" data-state={state} data-bottleneck={isBottleneck}>
      <Icon name={stateIcons[state]} size={12} />
      <span className="truncate" title={`${counted(written, "row")} passed on (${state})`}>
        {rows}
      </span>
      {rejected > 0 && (
        <Badge tone="danger" title={`${formatCount(rejected)} rejected`} onClick={() => showBottomTab("Errors")}>
          {(rejected > 99_999 ? formatBriefly : formatCount)(rejected)}
        </Badge>
      )}
      {isBottleneck && rejected === 0 && (
        <Badge tone="warning" onClick={() => showBottomTab("Performance")}>
          bottleneck
        </Badge>
      )}
      <span className="card-load" style={{ width: `${Math.round(load * 100)}%` }} />
    </div>
  );
}

/** Counts from another version of the step fade. A child run's are left out, as it never ran what is being edited. */
function PresentFigures({ name }: { name: string }) {
  const run = useRun();
  const hasCompared = useHasCompared(run?.id);
  const isOutdated = useChangesSinceRun()?.outdated.includes(name);
  const nameInRun = useNameInRun(name);
  const isChild = run?.entry !== undefined;
  if (isChild && !hasCompared) return null;
  if (isChild && isOutdated) return <div className="card-figures muted">Not as it ran</div>;
  return (
    <div className="present-figures" data-outdated={isOutdated}>
      {nameInRun !== undefined && <RunFigures name={nameInRun} />}
    </div>
  );
}

export function ProblemMark({ problems }: { problems: Problem[] }) {
  if (problems.length === 0) return null;
  const isError = problems.some(({ severity }) => severity === "error");
  const text = problems.map(({ message }) => message).join("\n");
  return (
    <Badge
      tone={isError ? "danger" : "warning"}
      role="img"
      aria-label={text}
      title={text}
      onClick={() => showBottomTab("Problems")}
    >
      <Icon name={isError ? "circle-alert" : "triangle-alert"} size={11} />
      {problems.length}
    </Badge>
  );
}

function Ports({ hasInput, outputs, rejects }: StepNode["data"] & { hasInput: boolean }) {
  return (
    <>
      <Handle type="target" id={MAIN} position={Side.Left} className="port" data-absent={!hasInput} />
      {outputs.map((name, index) => (
        <Handle
          key={name}
          type="source"
          id={String(index)}
          position={Side.Right}
          className="port"
          style={{ top: outputHeight(index, outputs.length) }}
          title={name === MAIN ? "Drag to draw a hop" : `Drag to draw a hop from ${name}`}
          data-port={name}
        >
          {name !== MAIN && <span>{name}</span>}
        </Handle>
      ))}
      <Handle
        type="source"
        id={REJECTED}
        position={Side.Bottom}
        className="port"
        title="Drag to send failing rows to a step"
        data-port={REJECTED}
        data-absent={!rejects}
      />
    </>
  );
}

const Card = memo(function Card({ data }: Pick<StepNode, "data">) {
  const { step } = data;
  const analysis = useAnalysis();
  const [caption, active] = [analysis?.steps[step.name]?.caption, isActive(step, analysis)];
  const type = useStepType(step.type);
  const trail = useFieldTrail();
  const isHandling = analysis?.steps[step.name]?.handlesFailure;
  const onTrail = trail && (trail.origins.includes(step.name) ? "origin" : trail.steps.has(step.name) ? "on" : "off");
  const detail = step.disabled ? "Disabled" : caption || (type?.label ?? step.type);
  return (
    <>
      <div className="card" data-active={active} data-trail={onTrail} data-handles-failure={isHandling}>
        <div className="card-head">
          <StepIcon type={type} size={28} />
          <div title={[step.name, detail, step.description].filter(Boolean).join("\n")}>
            <strong className="truncate">{step.name}</strong>
            {detail !== step.name && <span className="truncate">{detail}</span>}
          </div>
        </div>
        {active && <PresentFigures name={step.name} />}
      </div>
      <div className="card-badges">
        <Badges place="step" of={{ step }} />
        {(step.copies ?? 1) > 1 && <Badge title={`${step.copies} copies`}>×{step.copies}</Badge>}
        {step.checkpoint && (
          <Badge tone="accent" role="img" aria-label="Checkpoint" title="A failed run resumes after this entry">
            <Icon name="flag" size={11} />
          </Badge>
        )}
        {step.parallel && (
          <Badge tone="accent" role="img" aria-label="Parallel" title="The next entries start at the same time">
            <Icon name="split" size={11} />
          </Badge>
        )}
        <ProblemMark problems={analysis?.problems.filter((problem) => problem.step === step.name) ?? []} />
      </div>
      <Ports {...data} hasInput={portsOf(analysis, step.name, "inputs").length > 0} />
    </>
  );
});

/** React Flow renders this at each move, which the card itself need not know of. */
export const StepCard = ({ data }: NodeProps<StepNode>) => <Card data={data} />;
