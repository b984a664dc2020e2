import type { Flow } from "../flow.ts";
import type { NamePairs, Rename } from "../renames.ts";
import type { SettingPath } from "../settings.ts";
import type { Draft } from "./design.ts";

/** A new value for a setting that names a field which its step makes. */
export interface NameChange {
  /** In the step's settings, or to one of its `errorFields`. */
  path: SettingPath;
  name: string | undefined;
  /** The old name was a mistake, so the step is not to go on reading the column or variable of that name. */
  corrects?: boolean;
}

export interface RenameOutcome {
  /** With the new names and all that follows them. After a refusal it is for those who insist. */
  flow: Flow;
  renames: Rename[];
  /** Why the flow's results could not be kept. */
  refusal?: string;
  /** What else was changed. */
  note?: string;
}

export interface RenamingApi {
  renameFields(draft: Draft, step: string, changes: NameChange[]): Promise<RenameOutcome>;
  renameParameters(draft: Draft, names: NamePairs): Promise<RenameOutcome>;
  /** Makes the tests of a flow that was just saved follow. */
  renameInTests(file: string, renames: Rename[]): Promise<void>;
}
