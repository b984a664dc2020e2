import { groupsWithin } from "../../../shared/groups.ts";
import { useActiveDocument, useSelection } from "../../state/flows/store.ts";
import { Boundary } from "../../controls/basics/boundary.tsx";
import { Empty } from "../../controls/basics/index.ts";
import { FlowSettings } from "./flow-settings.tsx";
import { GroupSummary } from "./group-summary.tsx";
import { HopSettings } from "./hop-settings.tsx";
import { StepSettings } from "./step-settings.tsx";
import "./inspector.css";

function Contents() {
  const document = useActiveDocument();
  const { steps, hops } = useSelection();
  if (!document) return <Empty title="Settings appear here">Open a flow, then select a step.</Empty>;
  const { file, flow } = document;
  const group = groupsWithin(flow, steps).find((each) => each.steps.length === steps.length);
  if (group && steps.length > 1) return <GroupSummary group={group} />;
  if (steps.length > 1)
    return <Empty title={`${steps.length} steps are selected`}>Select one to see its settings.</Empty>;
  const step = flow.steps.find(({ name }) => name === steps[0]);
  if (step)
    return (
      <Boundary key={`${file} ${flow.steps.indexOf(step)}`}>
        <StepSettings flow={flow} step={step} />
      </Boundary>
    );
  return hops.length === 1 ? <HopSettings flow={flow} hop={hops[0]} /> : <FlowSettings key={file} flow={flow} />;
}

export const Inspector = () => (
  <section className="inspector" aria-label="Settings">
    <Contents />
  </section>
);
