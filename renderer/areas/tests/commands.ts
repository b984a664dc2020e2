import "./tests.css";
import { registerCommands } from "../../controls/commands/registry.ts";
import { activeDocument, currentSelection } from "../../state/flows/store.ts";
import { saveAsTest } from "./record-test.ts";
import { useTests, watchTests } from "./test-runs.ts";
import { runAndShow } from "./tests-dialog.tsx";

const testsOfFlow = () =>
  useTests
    .getState()
    .files.flatMap(({ file, flowFile }) => (flowFile && flowFile === activeDocument()?.file ? file : []));

watchTests();

registerCommands([
  {
    id: "tests.run-flow",
    title: "Run the flow's tests",
    menu: "Run",
    section: "tests",
    enabled: () => testsOfFlow().length > 0,
    run: () => runAndShow(testsOfFlow()),
  },
  {
    id: "tests.run-all",
    title: "Run all tests",
    menu: "Run",
    section: "tests",
    enabled: () => useTests.getState().files.length > 0,
    run: () => runAndShow(),
  },
  {
    id: "step.save-as-test",
    title: "Save the step's rows as a test",
    enabled: () => activeDocument()?.flow.kind === "transformation" && currentSelection().steps.length === 1,
    run: () => saveAsTest({ step: currentSelection().steps[0] }),
  },
]);
