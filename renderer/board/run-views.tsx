import { Tabs } from "radix-ui";
import { useCallback, useEffect, useLayoutEffect } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import type { Drawing } from "../../shared/api/board.ts";
import { countChecks, troubledChecks } from "../../shared/checks.ts";
import { byName } from "../../shared/names.ts";
import type { RunRecord } from "../../shared/run-record.ts";
import { counted } from "../../shared/run-words.ts";
import { RunCanvas } from "../areas/canvas/run-canvas.tsx";
import "../areas/errors/commands.tsx";
import { ErrorsPanel } from "../areas/errors/errors-panel.tsx";
import { LogPanel } from "../areas/log/log-panel.tsx";
import { PerformancePanel } from "../areas/performance/performance-panel.tsx";
import { Boundary } from "../controls/basics/boundary.tsx";
import { Empty } from "../controls/basics/index.ts";
import { useAnswer } from "../controls/basics/use-answer.ts";
import { board } from "../server.ts";
import { useAnalyses } from "../state/design/analysis.ts";
import { withPlaces } from "../state/flows/arrange.ts";
import { nothing } from "../state/flows/selection.ts";
import { setStepTypes } from "../state/flows/step-types.ts";
import { useTabs } from "../state/flows/tabs.ts";
import { hideRun, useRun } from "../state/runs/store.ts";
import { Badges } from "../state/window/badges.tsx";
import type { BottomTab } from "../state/window/layout.ts";
import { showBottomTab, useLayout } from "../state/window/layout.ts";
import { useMayOperate } from "./session.tsx";

/** Puts a run's flow where the designer's views look for the flow that is being edited. */
function show(file: string, drawing: Drawing): void {
  const document = { file, flow: withPlaces(drawing.flow) };
  const steps = byName(Object.entries(drawing.steps));
  useAnalyses.setState({
    [file]: { steps, problems: [], variables: {}, passwords: [], quotedFields: {}, connections: {} },
  });
  setStepTypes(drawing.types);
  useTabs.setState({
    tabs: [{ id: 1, file, document, version: null, past: [], future: [], selection: nothing }],
    activeId: 1,
  });
}

function CountsOnly() {
  const { steps, checks = [], rejectedRows } = useRun()!;
  const failing = Object.values(steps).filter(({ rejected }) => rejected > 0);
  return (
    <Empty icon="eye-off" title={rejectedRows > 0 ? `${counted(rejectedRows, "row")} failed` : "No row failed"}>
      {failing.map(({ step, rejected }) => (
        <p key={step}>{`${step}: ${counted(rejected, "row")}`}</p>
      ))}
      {checks.length > 0 && <p>Checks: {countChecks(checks)}</p>}
      <p>Only an operator can see the rows and their causes.</p>
    </Empty>
  );
}

const NoLog = () => (
  <Empty icon="eye-off" title="The log is for operators">
    Its lines may quote the values of rows.
  </Empty>
);

const views = {
  operator: { Errors: ErrorsPanel, Performance: PerformancePanel, Log: LogPanel },
  viewer: { Errors: CountsOnly, Performance: PerformancePanel, Log: NoLog },
};

function ResultTabs() {
  const contents = Object.entries(views[useMayOperate() ? "operator" : "viewer"]);
  const shown = useLayout(({ bottomTab }) => bottomTab);
  return (
    <Tabs.Root className="pane pane-bottom" value={shown} onValueChange={(name) => showBottomTab(name as BottomTab)}>
      <Tabs.List className="bottom-tabs" aria-label="Results">
        {contents.map(([name]) => (
          <Tabs.Trigger key={name} value={name} aria-label={name}>
            {name}
            <span>
              <Badges place="bottom-tab" of={{ tab: name as BottomTab }} />
            </span>
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {contents.map(([name, Content]) => (
        <Tabs.Content key={name} value={name} className="tab-content" tabIndex={-1}>
          <Boundary>
            <Content />
          </Boundary>
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}

/** A run in the designer's own canvas and tabs. */
export function RunViews({ record }: { record: RunRecord }) {
  const { id, file } = record;
  const { answer: drawing, error } = useAnswer(useCallback(() => board.drawing(id), [id]));
  useLayoutEffect(() => {
    if (drawing) show(file, drawing);
    return () => useTabs.setState({ tabs: [], activeId: undefined });
  }, [file, drawing]);
  useEffect(() => () => hideRun(file), [file]);
  const hasTrouble = record.rejectedRows > 0 || record.error !== undefined || troubledChecks(record).length > 0;
  // oxlint-disable-next-line react/exhaustive-deps -- the tab is chosen once, and does not change under the reader
  useLayoutEffect(() => showBottomTab(hasTrouble ? "Errors" : "Performance"), [drawing]);
  const isShown = useRun()?.id === id;
  if (!isShown) return <Empty icon={error ? "circle-alert" : "workflow"} title={error ?? "Drawing its flow…"} />;
  return (
    <Group orientation="vertical" className="run-views">
      <Panel minSize={80}>
        <div className="pane">
          <Boundary>
            <RunCanvas />
          </Boundary>
        </div>
      </Panel>
      <Separator className="separator" aria-label="Resize the results" />
      <Panel defaultSize="62%" minSize={120}>
        <ResultTabs />
      </Panel>
    </Group>
  );
}
