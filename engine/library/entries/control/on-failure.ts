import { ALWAYS } from "../../../../shared/job.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

const TRIAL = "Nothing failed. The failure handler is being tried out";

export default defineEntry({
  label: "On failure",
  icon: "siren",
  help: "Where the job goes on once it has failed, at whichever entry. The entries after it can use `${FAILURE_ENTRY}`, `${FAILURE_MESSAGE}`, `${FAILURE_RUN_ID}` and `${FAILURE_ENVIRONMENT}`. The job still ends as failed.",
  keywords: ["failure handler", "error handler", "catch", "alert", "notify", "clean up"],
  settings: setting.object({}),
  inputs: [],
  outputs: [{ name: ALWAYS }],
  setsVariables: true,
  caption: () => "When the job fails",
  run(_settings, { environment, previous, runId }) {
    environment.set("FAILURE_ENTRY", previous.entry ?? "");
    environment.set("FAILURE_MESSAGE", previous.error ?? TRIAL);
    environment.set("FAILURE_RUN_ID", runId);
    environment.set("FAILURE_ENVIRONMENT", environment.data.environmentName ?? "");
  },
  examples: [{ title: "It waits for a failure", settings: {} }],
});
