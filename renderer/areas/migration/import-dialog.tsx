import { useEffect, useState } from "react";
import type { TreeReport } from "../../../shared/api/migration.ts";
import type { PickOptions } from "../../../shared/api/workspace.ts";
import { currentProject, refreshProject, showLeftPane } from "../../state/flows/store.ts";
import { host, onHostEvent } from "../../host.ts";
import { openPath } from "../../state/flows/project-actions.ts";
import { pickAbsolutePath } from "../../state/flows/pick-path.tsx";
import { Button, Dialog, IconButton, messageOf, toastError } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { showReport } from "./report-dialog.tsx";

interface Imported {
  out: string;
  report: TreeReport;
}

function ImportDialog({ close }: { close(imported?: Imported): void }) {
  const [source, setSource] = useState(() => currentProject()?.folder ?? "");
  const [chosenOut, setOut] = useState<string>();
  const [progress, setProgress] = useState<[done: number, all: number]>();
  const [error, setError] = useState<string>();
  const out = chosenOut ?? (source && `${source.replace(/(\.(xml|k(tr|jb)|h(pl|wf))|[\\/]+)$/i, "")}-samovar`);
  useEffect(() => onHostEvent("importProgress", (done, all) => setProgress((shown) => shown && [done, all])), []);

  const pick = (options: PickOptions, take: (path: string) => void) =>
    void pickAbsolutePath(options).then((path) => path && take(path), toastError);
  function start() {
    setError(undefined);
    setProgress([0, 1]);
    host.importTree([source], out).then(
      (report) => close({ out, report }),
      (cause) => (setProgress(undefined), setError(messageOf(cause))),
    );
  }
  function cancel() {
    if (progress) host.cancelImport().catch(toastError);
    close();
  }
  const footer = (
    <>
      <Button onClick={cancel}>Cancel</Button>
      <Button variant="primary" type="submit" form="import" disabled={!source || !out || progress !== undefined}>
        Import
      </Button>
    </>
  );
  return (
    <Dialog title="Import from Kettle or Hop" width={560} onClose={cancel} footer={footer}>
      <form id="import" className="question migration" onSubmit={(event) => (event.preventDefault(), start())}>
        <p className="muted">The originals and their data stay where they are. Nothing is run, and nothing connects.</p>
        <div className="lack-answer">
          <label>
            Folder, file or repository export
            <input className="input" value={source} onChange={({ target }) => setSource(target.value)} />
          </label>
          <IconButton icon="folder-open" label="Choose a folder" onClick={() => pick({ mode: "folder" }, setSource)} />
          <IconButton
            icon="file"
            label="Choose a file"
            onClick={() => pick({ extensions: ["xml", "ktr", "kjb", "hpl", "hwf"] }, setSource)}
          />
        </div>
        <div className="lack-answer">
          <label>
            New project
            <input className="input" value={out} onChange={({ target }) => setOut(target.value)} />
          </label>
          <IconButton
            icon="folder-open"
            label="Choose the project's folder"
            onClick={() => pick({ mode: "folder" }, setOut)}
          />
        </div>
        {progress && <progress aria-label="Files imported" value={progress[0]} max={progress[1]} />}
        {error && <p role="alert">{error}</p>}
      </form>
    </Dialog>
  );
}

export async function importProject(): Promise<void> {
  const imported = await showOverlay<Imported>((close) => <ImportDialog close={close} />);
  if (!imported) return;
  if (imported.report.files.some(({ output }) => output)) {
    await openPath(imported.out);
    await refreshProject();
    showLeftPane("Project");
  }
  await showReport(imported.report);
}
