import { childEntry } from "../../common/child-entry.ts";
import { defineEntry } from "../../../sdk/entry.ts";

export default defineEntry({
  ...childEntry,
  label: "Job",
  icon: "list-checks",
  help: "Runs another job, once or for each result row. Its checkpoints count as this job's too.",
  examples: [
    {
      title: "A job that only starts",
      settings: { file: "inner.job.yaml" },
      files: { "inner.job.yaml": "samovar: 1\nentries: [{ name: Start, type: start }]\n" },
    },
  ],
});
