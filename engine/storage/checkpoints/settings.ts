import { setting } from "../../sdk/settings.ts";

/** A job's `checkpoints`. */
export const checkpointSettings = setting.object({
  attempts: setting
    .count("Most attempts", {
      minimum: 1,
      placeholder: "No limit",
      description: "Runs of the job, the first included.",
    })
    .optional(),
  hours: setting
    .number("Resume within hours", { description: "Counted from the last checkpoint. 0 is no limit." })
    .min(0)
    .default(12),
  pastLimit: setting
    .choice("Past a limit", { refuse: "Refuse to run", "start-afresh": "Start afresh" })
    .default("refuse"),
  changedFiles: setting
    .choice(
      "If files have changed",
      { refuse: "Refuse to run", "start-afresh": "Start afresh", resume: "Resume all the same" },
      { description: "The files that the entries before the checkpoint read." },
    )
    .default("refuse"),
  committed: setting
    .choice(
      "If rows would be added twice",
      { refuse: "Refuse to run", repeat: "Run all the same" },
      {
        description:
          "Those that an unfinished run committed after its last checkpoint, or from the same unchanged files.",
      },
    )
    .default("refuse"),
  alreadyRunning: setting
    .choice(
      "If it is already running",
      { refuse: "Refuse to run", run: "Run all the same" },
      { description: "With the same parameters. A job that has checkpoints always refuses." },
    )
    .default("refuse"),
});
