import type { TestSource } from "../../../shared/api/migration.ts";
import { fileNameOf } from "../../../shared/flow-files.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { askTrust } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { toast, toastError } from "../../controls/basics/index.ts";

export async function saveAsTest(source: TestSource): Promise<void> {
  try {
    if (!(await askTrust())) return;
    const { file, name } = await host.recordTest(currentDraft(), source);
    toast(`Saved the test "${name}" in ${fileNameOf(file)}. Run it with samovar test`);
  } catch (error) {
    toastError(error);
  }
}
