import { useCallback, useState } from "react";
import type { ProjectView } from "../../../shared/api/workspace.ts";
import { Dialog, Empty, toastError } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { usePolled } from "../../controls/basics/use-polled.ts";
import { host } from "../../host.ts";
import { openFlow } from "../../state/flows/opening.ts";
import { currentProject } from "../../state/project/project.ts";
import { FlowTable } from "../overview/flow-table.tsx";
import { Summary } from "../overview/summary.tsx";
import { openRun } from "./open-run.ts";

const REFRESH_MILLISECONDS = 3000;

function ProjectRuns({ project: { folder, name, flows }, close }: { project: ProjectView; close(): void }) {
  const [hours, setHours] = useState(24);
  const { answer, error } = usePolled(
    useCallback(() => host.projectOverview(folder, hours), [folder, hours]),
    REFRESH_MILLISECONDS,
  );
  const leaveFor = (opening: Promise<void>) => opening.then(close, toastError);
  return (
    <Dialog title={`Runs of ${name} on this machine`} width={960} edited={false} onClose={close}>
      {error && <Empty icon="circle-alert" title={error} />}
      {answer && (
        <div className="sheets">
          <Summary overview={answer} hours={hours} onHours={setHours} />
          <FlowTable
            flows={answer.flows}
            onOpenRun={(id) => void leaveFor(host.readRun(id).then(openRun))}
            onOpenFlow={(path) => void leaveFor(openFlow(flows.find((flow) => flow.path === path)?.file ?? path))}
          />
        </div>
      )}
    </Dialog>
  );
}

export const showProjectRuns = () =>
  showOverlay((close) => <ProjectRuns project={currentProject()!} close={() => close()} />);
