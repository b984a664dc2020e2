import { Tabs } from "radix-ui";
import type { ComponentType } from "react";
import { DataPanel } from "../areas/data/data-panel.tsx";
import { ErrorsPanel } from "../areas/errors/errors-panel.tsx";
import { LogPanel } from "../areas/log/log-panel.tsx";
import { Palette } from "../areas/palette/palette.tsx";
import { PerformancePanel } from "../areas/performance/performance-panel.tsx";
import { ProblemsPanel } from "../areas/problems/problems-panel.tsx";
import { ProjectPane } from "../areas/project/project-pane.tsx";
import { RunList } from "../areas/runs/run-list.tsx";
import { Boundary } from "../controls/basics/boundary.tsx";
import { IconButton } from "../controls/basics/button.tsx";
import { Badges } from "../state/window/badges.tsx";
import type { BottomTab, LeftPane } from "../state/window/layout.ts";
import {
  bottomTabs,
  leftPanes,
  showBottomTab,
  showLeftPane,
  toggleEnlarged,
  useLayout,
} from "../state/window/layout.ts";

const contents: Record<BottomTab | LeftPane, ComponentType> = {
  Project: ProjectPane,
  Steps: Palette,
  Runs: RunList,
  Data: DataPanel,
  Errors: ErrorsPanel,
  Performance: PerformancePanel,
  Log: LogPanel,
  Problems: ProblemsPanel,
};

function Content({ name }: { name: BottomTab | LeftPane }) {
  const Shown = contents[name];
  return (
    <Tabs.Content key={name} value={name} className="tab-content" tabIndex={-1}>
      <Boundary>
        <Shown />
      </Boundary>
    </Tabs.Content>
  );
}

export function LeftPanes() {
  const shown = useLayout(({ leftPane }) => leftPane);
  return (
    <Tabs.Root className="pane" value={shown} onValueChange={(name) => showLeftPane(name as LeftPane)}>
      <Tabs.List className="segmented left-tabs" aria-label="Left pane">
        {leftPanes.map((name) => (
          <Tabs.Trigger key={name} value={name}>
            {name}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Content name={shown} />
    </Tabs.Root>
  );
}

export function BottomTabs() {
  const enlarged = useLayout((layout) => layout.enlarged);
  const shown = useLayout(({ bottomTab }) => bottomTab);
  return (
    <Tabs.Root className="pane" value={shown} onValueChange={(name) => showBottomTab(name as BottomTab)}>
      <Tabs.List className="bottom-tabs" aria-label="Results">
        {bottomTabs.map((name) => (
          // A count describes its tab, and leaves its name alone.
          <Tabs.Trigger key={name} value={name} aria-label={name} aria-describedby={`${name}-count`}>
            {name}
            <span id={`${name}-count`}>
              <Badges place="bottom-tab" of={{ tab: name }} />
            </span>
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <IconButton
        className="enlarge-bottom"
        icon={enlarged ? "chevrons-down" : "chevrons-up"}
        label={enlarged ? "Restore the panel" : "Enlarge the panel"}
        onClick={toggleEnlarged}
      />
      <Content name={shown} />
    </Tabs.Root>
  );
}
