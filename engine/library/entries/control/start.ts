import { ALWAYS } from "../../../../shared/job.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  label: "Start",
  icon: "circle-play",
  help: "Where the job begins. A job has exactly one.",
  settings: setting.object({}),
  inputs: [],
  outputs: [{ name: ALWAYS }],
  caption: () => "",
  run() {},
  examples: [{ title: "It always succeeds", settings: {} }],
});
