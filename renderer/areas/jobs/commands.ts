import type { Command } from "../../controls/commands/registry.ts";
import { registerCommands } from "../../controls/commands/registry.ts";
import { openFlow } from "../../state/flows/opening.ts";
import { activeDocument, currentSelection, stepTypes } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";
import { canStart, currentRun } from "../../state/runs/store.ts";
import { startRun } from "../runs/start.ts";
import { openRun } from "../runs/open-run.ts";
import { moveBranch, placeOfBranch } from "./branch-order.ts";
import { openOneOf, runsOfEntry } from "./open-child.tsx";

const isJob = () => activeDocument()?.flow.kind === "job";

const isResumable = () => activeDocument()?.flow.resumable === true;

function selectedStep() {
  const { steps } = currentSelection();
  return steps.length === 1 ? activeDocument()?.flow.steps.find(({ name }) => name === steps[0]) : undefined;
}

const selectedEntry = () => (isJob() ? selectedStep() : undefined);

function runsAFlow(): boolean {
  const step = selectedStep();
  const kind = activeDocument()?.flow.kind;
  const type = stepTypes().find((each) => each.type === step?.type && each.flowKind === kind);
  return type?.schema.properties?.file?.control === "flow" && Boolean(step?.settings.file);
}

async function openSelected(): Promise<void> {
  const { name, settings } = selectedStep()!;
  const [run, document] = [currentRun(), activeDocument()!];
  const runs = run ? await runsOfEntry(run.id, name) : [];
  if (runs.length > 0) await openOneOf(runs);
  else await openFlow(await host.childFile(document, runInputsOf(document.file), String(settings.file)));
}

const parentRun = () => /^(.*)\.\d+$/.exec(currentRun()?.id ?? "")?.[1];

/** Moves the selected hop by some places among its entry's branches. */
function branchCommand(id: string, title: string, by: number): Command {
  function target() {
    const { hops, steps } = currentSelection();
    const found = hops.length === 1 && steps.length === 0 ? placeOfBranch(activeDocument()!.flow, hops[0]) : undefined;
    const place = (found?.place ?? 0) + by;
    return found && place >= 1 && place <= found.count ? place : undefined;
  }
  return {
    id,
    title,
    section: "job",
    context: ["hop"],
    enabled: () => target() !== undefined,
    run: () => moveBranch(currentSelection().hops[0], target()!),
  };
}

registerCommands([
  branchCommand("job.branch-earlier", "Follow this hop earlier", -1),
  branchCommand("job.branch-later", "Follow this hop later", 1),
  {
    id: "job.run-from-entry",
    title: "Run from this entry",
    menu: "Run",
    section: "job",
    context: ["step"],
    enabled: () => canStart() && selectedEntry() !== undefined && !selectedEntry()!.disabled,
    run: () => startRun({ fromEntry: selectedEntry()!.name }),
  },
  {
    id: "job.run-afresh",
    title: "Run from the start",
    menu: "Run",
    section: "job",
    enabled: () => canStart() && (isJob() || isResumable()),
    run: () => startRun({ fromStart: true }),
  },
  {
    id: "job.resume-anyway",
    title: "Resume anyway",
    menu: "Run",
    section: "job",
    enabled: () => canStart() && (isJob() || isResumable()),
    run: () => startRun({ resume: true }),
  },
  {
    id: "job.open-child",
    title: "Open its flow",
    section: "job",
    context: ["step"],
    enabled: runsAFlow,
    run: openSelected,
  },
  {
    id: "job.open-parent",
    title: "Back to the job that ran this",
    section: "job",
    context: ["canvas"],
    enabled: () => parentRun() !== undefined,
    run: async () => openRun(await host.readRun(parentRun()!)),
  },
]);
