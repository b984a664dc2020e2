import "./repository.css";
import { useCallback, useState } from "react";
import type { Revision } from "../../../shared/api/repositories.ts";
import type { Flow } from "../../../shared/flow.ts";
import { flowLabel, isNativeFlow } from "../../../shared/flow-files.ts";
import { formatTime } from "../../../shared/run-words.ts";
import { openFlow, reloadTab, tabOfFile } from "../../state/flows/opening.ts";
import { isDirty } from "../../state/flows/tabs.ts";
import { host } from "../../host.ts";
import { currentProject } from "../../state/project/project.ts";
import { Button, Dialog, Empty, Select, toast } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { Changes } from "./changes.tsx";
import { ComparisonCanvas } from "./comparison-canvas.tsx";

const NOW = { id: "now", label: "Now" };

interface Props {
  file: string;
  /** As it is in its tab, unsaved edits included. Missing if it does not open. */
  flow?: Flow;
  revisions: Revision[];
  first: Revision;
  close(restore?: Revision): void;
}

function RevisionsDialog({ file, flow, revisions, first, close }: Props) {
  const [before, setBefore] = useState(first);
  const [afterId, setAfterId] = useState(flow ? NOW.id : first.id);
  const [selected, setSelected] = useState<string>();
  const laterOnes = flow ? [NOW, ...revisions] : revisions;
  const after = laterOnes.find(({ id }) => id === afterId)!;
  const compare = useCallback(async () => {
    const read = async ({ id }: { id: string }) => (id === NOW.id ? flow! : host.readRevision(file, id));
    const comparison = await host.compareFlows(await read(before), await read(after));
    return { comparison, before: before.label, after: after.label };
  }, [file, flow, before, after]);
  const { answer, error } = useAnswer(compare);
  const footer = (
    <>
      <label className="footer-start revisions-with">
        Compare with
        <Select
          value={afterId}
          options={laterOnes.map(({ id, label }) => ({ value: id, label }))}
          onChange={setAfterId}
        />
      </label>
      <Button onClick={() => close()}>Close</Button>
      <Button variant="primary" icon="undo-2" disabled={!isNativeFlow(file)} onClick={() => close(before)}>
        Restore {before.label}
      </Button>
    </>
  );
  return (
    <Dialog title={`Revisions of ${flowLabel(file)}`} width={1400} footer={footer} onClose={() => close()}>
      <div className="revisions">
        <nav aria-label="Revisions">
          {revisions.map((revision) => (
            <button
              key={revision.id}
              className="list-row"
              aria-current={revision === before}
              onClick={() => setBefore(revision)}
            >
              <strong>{revision.label}</strong>
              <span className="truncate">
                {[formatTime(revision.savedAt).slice(0, -4), revision.author].filter(Boolean).join(" · ")}
              </span>
              {revision.note && (
                <span className="truncate" title={revision.note}>
                  {revision.note}
                </span>
              )}
            </button>
          ))}
        </nav>
        {answer ? (
          <div className="revisions-compared">
            <ComparisonCanvas
              key={answer.before + answer.after}
              comparison={answer.comparison}
              selected={selected}
              onSelect={setSelected}
            />
            <div className="revisions-changes" tabIndex={0}>
              <Changes {...answer} selected={selected} />
            </div>
          </div>
        ) : (
          <Empty title={error ? "These versions cannot be compared" : "Comparing…"}>{error}</Empty>
        )}
      </div>
    </Dialog>
  );
}

export async function showRevisions(file: string): Promise<void> {
  await openFlow(file);
  const revisions = await host.revisions(file);
  const tab = tabOfFile(file)!;
  if (revisions.length === 0)
    return toast(
      "This flow has no revisions yet. A SQLite repository keeps one at each save, and git one at each commit.",
    );
  // A saved flow in a SQLite repository is its own latest revision, which would show nothing.
  const isLatest = currentProject()?.kind === "sqlite" && !isDirty(tab);
  const first = revisions[isLatest ? 1 : 0] ?? revisions[0];
  const restored = await showOverlay<Revision>((close) => (
    <RevisionsDialog file={file} flow={tab.document?.flow} revisions={revisions} first={first} close={close} />
  ));
  if (!restored) return;
  await host.restoreRevision(file, restored.id, tab.version);
  await reloadTab(tab.id);
  toast(`${restored.label} is restored. Undo brings back what was there.`);
}
