import type { FlowKind } from "../../../../shared/flow.ts";
import type { Rule } from "../tracer.ts";
import { combineRules } from "./combine.ts";
import { databaseRules } from "./databases.ts";
import { entryRules } from "./entries.ts";
import { fieldRules } from "./fields.ts";
import { fileRules } from "./files.ts";
import { flowRules } from "./flows.ts";

/** These move no values. Whatever arrives goes on as it is. */
const passing = (...types: string[]) => Object.fromEntries(types.map((type) => [type, () => {}]));

/** By type, what each step and entry does with columns. One that is not here is shown as unknown. */
export const rules: Record<FlowKind, Record<string, Rule>> = {
  transformation: {
    ...fieldRules,
    ...combineRules,
    ...databaseRules,
    ...fileRules,
    ...flowRules,
    ...passing(
      "abort",
      "checks",
      "delay",
      "dummy",
      "files-to-result",
      "row-if-empty",
      "rows-to-parent",
      "write-to-log",
    ),
  },
  job: {
    ...entryRules,
    ...passing("abort", "dummy", "join", "on-failure", "start", "success", "wait", "write-to-log"),
    ...passing("check-connections", "files-exist", "folder-is-empty", "table-exists", "wait-for-file"),
    ...passing("create-folder", "delete-files", "result-files"),
  },
};
