import { defineEntry } from "../../sdk/entry.ts";
import { setting } from "../../sdk/settings.ts";
import { inKettle, installationOf } from "./installation.ts";
import { reachesRoot, runEntry } from "./job.ts";
import { carryOver, parsedSetting } from "./original.ts";
import { captionOf, originalSettings } from "./settings.ts";

export default defineEntry({
  label: "Runs in Kettle",
  icon: "plug",
  help: "An imported entry that runs in your own Kettle, with the job's variables, connections, result rows and files. What it changes does not roll back.",
  hidden: true,
  settings: setting.object(originalSettings),
  caption: captionOf,
  setsVariables: true,
  check(settings, environment) {
    installationOf(settings, "entry", environment);
    parsedSetting(settings, "xml");
  },

  async run(settings, context) {
    const { name, environment, signal, log } = context;
    const installation = installationOf(settings, "entry", environment);
    const outcome = await inKettle({ installation, environment, name, signal, log }, async (session) =>
      runEntry(await carryOver(settings, session), name, context, session),
    );
    Object.assign(context.results, outcome.results);
    Object.assign(context.figures, outcome.figures);
    for (const [variable, value] of outcome.variables)
      environment.set(variable, value, reachesRoot(settings.xml) ? "root" : "flow");
    if (!outcome.success && outcome.errors > 0) throw new Error(`It failed in Kettle. ${outcome.log.failure}`.trim());
    return outcome.success;
  },
  examples: [],
});
