import type { WorkspaceApi } from "../../../shared/api/workspace.ts";
import { listFolder, pathForFlow } from "./browse.ts";
import type { HostContext } from "./context.ts";
import { dropDraft, keepDraft } from "./drafts.ts";
import { movedFlow, noteSeen } from "./open-flows.ts";
import { createProject, openPath, personalProject, readProject, saveProject, welcome } from "./projects.ts";
import {
  blankFlow,
  clearPlace,
  flowFile,
  flowFromText,
  flowToText,
  readFlow,
  removeFlow,
  saveFlow,
  versionOf,
} from "./stored-flows.ts";
import { isTrusted, trust, trustedUnit } from "../../storage/user/trust.ts";
import { keepSession, preferences } from "../../storage/user/user-state.ts";

export function workspaceApi({ emit }: HostContext): WorkspaceApi {
  return {
    async trust(file, opened) {
      trust(file, opened);
      emit("trustChanged", trustedUnit(file, opened));
    },
    isTrusted: async (file) => isTrusted(file),
    openPath,
    readProject,
    createProject,
    saveProject,
    personalProject,
    blankFlow,
    beginFlow: (file) => clearPlace(file),
    async readFlow(file) {
      const stored = await readFlow(file);
      noteSeen(file, stored.version);
      return stored;
    },
    saveFlow,
    flowFile,
    removeFlow,
    flowToText,
    flowFromText,
    async versions(files) {
      const versions = await Promise.all(files.map(versionOf));
      for (const [at, file] of files.entries()) noteSeen(file, versions[at]);
      return versions;
    },
    movedFlow,
    keepDraft,
    dropDraft,
    keepSession,
    preferences,
    welcome,
    listFolder,
    pathForFlow,
  };
}
