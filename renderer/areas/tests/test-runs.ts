import { create } from "zustand";
import type { TestFile, TestResult } from "../../../shared/api/step-tests.ts";
import { hasPassed } from "../../../shared/api/step-tests.ts";
import type { Flow } from "../../../shared/flow.ts";
import { messageOf } from "../../controls/basics/index.ts";
import { host } from "../../host.ts";
import { tabOfFile } from "../../state/flows/opening.ts";
import { isDirty, unsavedRenames, useTabs } from "../../state/flows/tabs.ts";
import { askTrust } from "../../state/flows/trust.ts";
import { currentProject, useProjectStore } from "../../state/project/project.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";

export interface FileRun {
  /** One for each test, or just one that says why none could be run. */
  results: TestResult[];
  /** The tests that the file had then. */
  tests: TestFile["tests"];
  /** The flow as its tab had it. */
  flow?: Flow;
  /** The flow has been edited since. */
  isOutdated?: boolean;
}

interface TestsState {
  files: TestFile[];
  /** By test file. */
  runs: Record<string, FileRun | undefined>;
  /** The files that are being run or wait for it. */
  waiting: string[];
}

export const useTests = create<TestsState>(() => ({ files: [], runs: {}, waiting: [] }));

const setRun = (file: string, run: FileRun) => useTests.setState(({ runs }) => ({ runs: { ...runs, [file]: run } }));

const tabOf = ({ flowFile }: TestFile) => (flowFile === undefined ? undefined : tabOfFile(flowFile));

export async function refreshTests(): Promise<void> {
  const folder = currentProject()?.folder;
  const files = folder === undefined ? [] : await host.listTests(folder);
  if (folder === currentProject()?.folder) useTests.setState({ files });
}

async function runFile(testFile: TestFile): Promise<FileRun> {
  const { file, flowFile = file, tests } = testFile;
  const tab = tabOf(testFile);
  const unsaved = tab && isDirty(tab) ? { ...tab.document!, renames: unsavedRenames(tab) } : undefined;
  const results = await host
    .runTests({ file, unsaved, inputs: runInputsOf(flowFile) })
    .catch((error) => [{ name: "Running the file", seconds: 0, differences: [], error: messageOf(error) }]);
  return { results, tests, flow: tab?.document?.flow };
}

let latest = 0;

export async function stopTests(): Promise<void> {
  latest++;
  useTests.setState({ waiting: [] });
  await host.stopTests();
}

/** Runs these files, or else all, on their flows as the window shows them. `onStart` is called once it is trusted. */
export async function runTests(wanted?: string[], onStart?: () => void): Promise<void> {
  if (!(await askTrust())) return;
  await Promise.all([stopTests(), refreshTests()]);
  const turn = ++latest;
  const files = useTests.getState().files.filter(({ file }) => wanted?.includes(file) ?? true);
  useTests.setState({ waiting: files.map(({ file }) => file) });
  onStart?.();
  for (const testFile of files) {
    const run = await runFile(testFile);
    if (turn !== latest) return;
    setRun(testFile.file, run);
    useTests.setState(({ waiting }) => ({ waiting: waiting.slice(1) }));
    markOutdated();
  }
}

/** Moving a step changes no result. */
const meaningOf = (flow: Flow) => JSON.stringify({ ...flow, layout: undefined, groups: undefined, notes: undefined });

function markOutdated(): void {
  const { files, runs } = useTests.getState();
  for (const testFile of files) {
    const [run, tab] = [runs[testFile.file], tabOf(testFile)];
    if (!run) continue;
    // With no tab at the time, the tests ran on the flow that a tab then opens with.
    const shown = tab?.document?.flow;
    const flow = run.flow ?? tab?.saved;
    if (!shown || !flow) continue;
    const isOutdated = shown !== flow && meaningOf(shown) !== meaningOf(flow);
    if (isOutdated !== run.isOutdated || flow !== run.flow) setRun(testFile.file, { ...run, flow, isOutdated });
  }
}

export type TestStatus = "unknown" | "running" | "passed" | "failed";

/** The result of one test, unless its file has had other tests since. */
export function resultOf({ tests }: TestFile, run: FileRun | undefined, index: number): TestResult | undefined {
  if (run?.tests[index]?.name !== tests[index]?.name) return undefined;
  const isOfWholeFile = run?.results[0].name !== run?.tests[0]?.name;
  return run?.results[isOfWholeFile ? 0 : index];
}

/** Of one test, or with no `index` of a whole file. */
export function statusOf(testFile: TestFile, { runs, waiting }: TestsState, index?: number): TestStatus {
  if (waiting.includes(testFile.file)) return "running";
  if (testFile.error) return "failed";
  const run = runs[testFile.file];
  if (run?.isOutdated) return "unknown";
  const results = (index === undefined ? [...testFile.tests.keys()] : [index]).map((at) => resultOf(testFile, run, at));
  if (results.some((result) => result && !hasPassed(result))) return "failed";
  return results.includes(undefined) ? "unknown" : "passed";
}

export function watchTests(): void {
  const refresh = () => void refreshTests().catch(() => {});
  useProjectStore.subscribe(refresh);
  // Test files are also written in other programs.
  window.addEventListener("focus", refresh);
  useTabs.subscribe(({ tabs }, earlier) => {
    markOutdated();
    // Saving a flow gives its tests the new names of its steps.
    const isSaved = ({ id, savedRenames }: (typeof tabs)[number]) =>
      earlier.tabs.some((before) => before.id === id && before.savedRenames !== savedRenames);
    if (tabs.some(isSaved)) refresh();
  });
}
