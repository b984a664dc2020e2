import "./project.css";
import type { MouseEvent } from "react";
import { useEffect } from "react";
import type { ProjectFlow } from "../../../shared/api/workspace.ts";
import { flowLabel, isNativeFlow } from "../../../shared/flow-files.ts";
import { newItems, runCommand } from "../../controls/commands/registry.ts";
import { ConnectionList } from "../connections/connection-list.tsx";
import { openFlow } from "../../state/flows/opening.ts";
import { useActiveTab } from "../../state/flows/tabs.ts";
import { renameDirectory, renameFlow } from "../repository/renaming.ts";
import { showRevisions } from "../repository/revisions-dialog.tsx";
import { TestList } from "../tests/test-list.tsx";
import { showMenu } from "../../controls/basics/ask.tsx";
import type { MenuItem } from "../../controls/basics/index.ts";
import { Button, Empty, Icon, IconButton, Menu, toastError } from "../../controls/basics/index.ts";
import { deleteFlow } from "../../state/flows/project-actions.ts";
import { FlowIcon } from "../../controls/basics/flow-icon.tsx";
import { refreshProject, useProject } from "../../state/project/project.ts";

/** Past this many flows, folders start closed. */
const MANY_FLOWS = 30;

const menuOf = (items: MenuItem[]) => (event: MouseEvent) => {
  event.preventDefault();
  showMenu(event, items);
};

function FlowRow({ flow, active }: { flow: ProjectFlow; active: boolean }) {
  const items = [
    { label: "Rename or move…", disabled: !isNativeFlow(flow.file), run: () => renameFlow(flow) },
    { label: "Revisions…", run: () => showRevisions(flow.file) },
    { label: "Delete…", run: () => deleteFlow(flow) },
  ];
  return (
    <button
      className="list-row"
      aria-current={active}
      title={flow.path}
      onClick={() => void openFlow(flow.file).catch(toastError)}
      onContextMenu={menuOf(items)}
    >
      <FlowIcon kind={flow.kind} />
      <span className="flow-name">{flowLabel(flow.file)}</span>
    </button>
  );
}

function Tree({ flows, depth, active }: { flows: ProjectFlow[]; depth: number; active?: string }) {
  const folderOf = ({ path }: ProjectFlow) => path.split("/").slice(0, -1).at(depth);
  return (
    <>
      {[...new Set(flows.flatMap((flow) => folderOf(flow) ?? []))].map((name) => {
        const inside = flows.filter((flow) => folderOf(flow) === name);
        const directory = inside[0].path.split("/", depth + 1).join("/");
        const items = [{ label: "Rename or move…", run: () => renameDirectory(directory) }];
        return (
          <details key={name} open={flows.length <= MANY_FLOWS || inside.some(({ file }) => file === active)}>
            <summary className="list-row" onContextMenu={menuOf(items)}>
              <Icon name="chevron-right" />
              <span className="truncate">{name}</span>
            </summary>
            <div>
              <Tree flows={inside} depth={depth + 1} active={active} />
            </div>
          </details>
        );
      })}
      {flows
        .filter((flow) => folderOf(flow) === undefined)
        .map((flow) => (
          <FlowRow key={flow.file} flow={flow} active={flow.file === active} />
        ))}
    </>
  );
}

export function ProjectPane() {
  const project = useProject();
  const active = useActiveTab((tab) => tab?.file);
  useEffect(() => void refreshProject().catch(toastError), []);
  if (!project) {
    return (
      <Empty icon="folder" title="No project is open">
        <p>A project's flows and connections appear here.</p>
        <Button onClick={() => runCommand("file.open-project")}>Open project…</Button>
      </Empty>
    );
  }
  return (
    <>
      <nav className="project-flows" aria-label="Flows of the project">
        <header>
          <h2 className="section-title">Flows</h2>
          <IconButton icon="search" label="Search in flows" onClick={() => runCommand("repository.search")} />
          <IconButton icon="waypoints" label="Lineage" onClick={() => runCommand("lineage.show")} />
          <Menu items={newItems}>
            <IconButton icon="plus" label="New flow" />
          </Menu>
        </header>
        <Tree flows={project.flows} depth={0} active={active} />
        {project.flows.length === 0 && <p className="muted">None yet. Start one with the plus.</p>}
        {project.partial && <p className="muted">This folder is too large to list whole. Open a folder inside it.</p>}
      </nav>
      <div className="project-lists">
        <ConnectionList />
        <TestList />
      </div>
    </>
  );
}
