import { useEffect } from "react";
import { IconButton, toastError } from "../../controls/basics/index.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { useProject } from "../../state/project/project.ts";
import { StatusIcon } from "./status-icon.tsx";
import { refreshTests, statusOf, useTests } from "./test-runs.ts";
import { runAndShow, showTests } from "./tests-dialog.tsx";

/** The project's test files, in the Project pane. */
export function TestList() {
  const state = useTests();
  const isInFolder = useProject()?.kind === "folder";
  useEffect(() => void refreshTests().catch(toastError), []);
  if (!isInFolder) return null;
  return (
    <section className="pane-list" aria-label="Tests">
      <div>
        <h2 className="section-title">Tests</h2>
        {state.files.length > 0 && (
          <IconButton icon="play" label="Run all tests" onClick={() => runCommand("tests.run-all")} />
        )}
      </div>
      {state.files.map((testFile) => {
        const { file, path, tests, error } = testFile;
        const label = path.replace(/\.test\.yaml$/, "");
        return (
          <div key={file}>
            <button type="button" className="list-row" title={path} onClick={() => showTests([file])}>
              <StatusIcon status={statusOf(testFile, state)} />
              <span className="truncate">{label}</span>
              <small className="muted">{error ? "unreadable" : tests.length}</small>
            </button>
            <IconButton icon="play" label={`Run the tests of ${label}`} onClick={() => void runAndShow([file])} />
          </div>
        );
      })}
      {state.files.length === 0 && <p className="muted">Save a step's rows as a test, in the Data tab.</p>}
    </section>
  );
}
