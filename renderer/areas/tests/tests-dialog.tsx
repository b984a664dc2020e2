import { Fragment, useState } from "react";
import type { TestFile } from "../../../shared/api/step-tests.ts";
import { newNameOf } from "../../../shared/renames.ts";
import { counted } from "../../../shared/run-words.ts";
import { Button, Dialog, Empty, toastError } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { openFlow } from "../../state/flows/opening.ts";
import { selectStep, useTrusted } from "../../state/flows/store.ts";
import { activeTab, unsavedRenames } from "../../state/flows/tabs.ts";
import { TrustNeeded } from "../connections/use-attempt.tsx";
import { StatusIcon } from "./status-icon.tsx";
import { TestOutcome } from "./test-outcome.tsx";
import { resultOf, runTests, statusOf, stopTests, useTests } from "./test-runs.ts";

/** Until the flow is saved, its tests have the earlier names of its steps. */
function shownName(step: string): string {
  const tab = activeTab();
  let name = step;
  for (const { of, names } of tab ? unsavedRenames(tab) : []) if (of === "steps") name = newNameOf(name, names);
  return name;
}

interface Chosen {
  testFile: TestFile;
  index: number;
}

function Detail({ testFile, index, onLeave }: Chosen & { onLeave(): void }) {
  const state = useTests();
  if (testFile.error) {
    return (
      <Empty icon="file-warning" title={`${testFile.path} cannot be read`}>
        {testFile.error}
      </Empty>
    );
  }
  const { name, step } = testFile.tests[index];
  const run = state.runs[testFile.file];
  const isRunning = state.waiting.includes(testFile.file);
  const result = isRunning || run?.isOutdated ? undefined : resultOf(testFile, run, index);
  const withoutResult = run?.isOutdated
    ? "The flow has changed since this test was run"
    : "This test has not been run yet";
  function showStep(): void {
    onLeave();
    openFlow(testFile.flowFile!).then(() => selectStep(shownName(step)), toastError);
  }
  return (
    <div className="test-detail">
      <header>
        <b className="truncate">{name}</b>
        <Button onClick={showStep}>Show the step</Button>
      </header>
      {result ? (
        <TestOutcome result={result} />
      ) : (
        <Empty icon="flask-conical" title={isRunning ? "Running…" : withoutResult} />
      )}
    </div>
  );
}

function TestsDialog({ only, close }: { only?: string[]; close(): void }) {
  const state = useTests();
  const trusted = useTrusted();
  const [picked, setPicked] = useState<{ file: string; index: number }>();
  const files = state.files.filter(({ file }) => only?.includes(file) ?? true);
  const all = files.flatMap((testFile) =>
    (testFile.error ? [0] : [...testFile.tests.keys()]).map((index) => ({
      testFile,
      index,
      status: statusOf(testFile, state, index),
    })),
  );
  const chosen =
    all.find(({ testFile, index }) => testFile.file === picked?.file && index === picked.index) ??
    all.find(({ status }) => status === "failed") ??
    all.at(0);
  const count = (wanted: string) => all.filter(({ status }) => status === wanted).length;
  const footer = (
    <>
      <span className="footer-start test-count muted" aria-live="polite">
        {`${counted(all.length, "test")}: ${count("passed")} passed, ${count("failed")} failed`}
      </span>
      <Button onClick={close}>Close</Button>
      {state.waiting.length > 0 ? (
        <Button icon="square" onClick={() => void stopTests().catch(toastError)}>
          Stop
        </Button>
      ) : (
        <Button
          variant="primary"
          icon="play"
          disabled={!trusted || !chosen}
          onClick={() => void runTests(only).catch(toastError)}
        >
          Run
        </Button>
      )}
    </>
  );
  return (
    <Dialog title="Tests" width={1040} footer={footer} onClose={close}>
      <TrustNeeded />
      <div className="master-detail tests-dialog">
        <nav aria-label="Tests">
          {all.map((each) => {
            const { testFile, index, status } = each;
            const { file, path, tests } = testFile;
            return (
              <Fragment key={`${index} ${file}`}>
                {index === 0 && (
                  <h3 className="muted truncate" title={path}>
                    {path}
                  </h3>
                )}
                <button
                  type="button"
                  className="list-row"
                  aria-current={each === chosen}
                  title={tests[index]?.name}
                  onClick={() => setPicked({ file, index })}
                >
                  <StatusIcon status={status} />
                  <span className="truncate">{tests[index]?.name ?? "Reading the file"}</span>
                </button>
              </Fragment>
            );
          })}
        </nav>
        {chosen ? (
          <Detail testFile={chosen.testFile} index={chosen.index} onLeave={close} />
        ) : (
          <Empty icon="flask-conical" title="There are no tests yet">
            Select a step, and press Save as a test in the Data tab.
          </Empty>
        )}
      </div>
    </Dialog>
  );
}

/** Shows the tests of these files, or else of all. */
export const showTests = (only?: string[]) =>
  void showOverlay((close) => <TestsDialog only={only} close={() => close()} />);

export const runAndShow = (only?: string[]) => runTests(only, () => showTests(only)).catch(toastError);
