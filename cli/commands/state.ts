import type { Command } from "commander";
import { openRequested } from "../../engine/app/runs/run-request.ts";
import type { StateOptions } from "../../engine/app/state/source-state.ts";
import { changeState, listState } from "../../engine/app/state/source-state.ts";
import { formatLogLine } from "../../engine/base/logger.ts";
import type { Backfill, SourceState, StateChange } from "../../shared/state.ts";
import type { InputFlags } from "../options.ts";
import { runInputs, withInputFlags } from "../options.ts";
import { printTable } from "../print.ts";
import { runAndReport } from "./run.ts";

interface Flags extends InputFlags {
  step?: string;
  json?: boolean;
  removed?: boolean;
}

const REMOVED = "the rows that will be read again have been deleted from the targets that the flow only adds to";

const optionsOf = (flags: Flags): StateOptions => ({
  ...runInputs(flags),
  onLog: (line) => console.error(formatLogLine(line)),
});

function print(states: SourceState[], { json }: Flags): void {
  if (json) return console.log(JSON.stringify(states));
  if (states.length === 0) return console.log("No step of this flow has a cursor");
  const rows = states.map(({ step, target, summary, savedAt = "" }) => [step, target, summary, savedAt]);
  printTable([["Step", "Target", "Loaded", "Stored"], ...rows]);
  for (const { problem } of states) if (problem) console.error(problem);
}

async function show(file: string, flags: Flags): Promise<void> {
  print(await listState(await openRequested({ file }), optionsOf(flags)), flags);
}

async function change(file: string, to: StateChange["to"], flags: Flags): Promise<void> {
  const states = await changeState(
    await openRequested({ file }),
    { step: flags.step, to, removed: flags.removed },
    optionsOf(flags),
  );
  print(states, flags);
}

export default function define(program: Command): void {
  const state = program.command("state").description("show, set or reset the cursors of a transformation, or backfill");
  const command = (usage: string, description: string, isDefault = false) => {
    const made = withInputFlags(state.command(usage, { isDefault }).description(description));
    if (!isDefault) made.option("--step <name>", "the step with the cursor, if there are several");
    return made.option("--json", "print the result as JSON");
  };
  command("show <flow>", "say how far each source has been loaded", true).action(show);
  command("set <flow> <value>", "take rows up to this value for loaded, and later ones for new")
    .option("--removed", REMOVED)
    .action((file: string, value: string, flags: Flags) => change(file, { value }, flags));
  command("reset <flow>", "let the next run read all rows")
    .option("--removed", REMOVED)
    .action((file: string, flags: Flags) => change(file, "start", flags));
  command("adopt <flow>", "go on from the cursor that a step had before it was changed").action(
    (file: string, flags: Flags) => change(file, "adopt", flags),
  );
  command("backfill <flow>", "run the flow on a range of the cursor, and leave the cursor where it is")
    .requiredOption("--from <value>", "the first value to read")
    .requiredOption("--to <value>", "the first value not to read")
    .option("--removed", "the range's rows have been deleted from the tables that the flow only adds to")
    .action((file: string, { step, from, to, removed, ...flags }: Flags & Backfill) =>
      runAndReport(file, { ...flags, backfill: { step, from, to, removed } }),
    );
}
