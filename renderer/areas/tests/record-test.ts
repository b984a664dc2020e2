import type { TestSource } from "../../../shared/api/step-tests.ts";
import { fileNameOf } from "../../../shared/flow-files.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { askTrust } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { toast, toastError } from "../../controls/basics/index.ts";
import { refreshTests } from "./test-runs.ts";
import { runAndShow } from "./tests-dialog.tsx";

export async function saveAsTest(source: TestSource): Promise<void> {
  try {
    if (!(await askTrust())) return;
    const { file, name } = await host.recordTest(currentDraft(), source);
    await refreshTests();
    toast(`Saved the test "${name}" in ${fileNameOf(file)}`, "info", {
      label: "Run it",
      run: () => runAndShow([file]),
    });
  } catch (error) {
    toastError(error);
  }
}
