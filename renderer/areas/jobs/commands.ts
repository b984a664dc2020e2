import { registerCommands } from "../../controls/commands/registry.ts";
import { openFlow } from "../../state/flows/opening.ts";
import { activeDocument, currentSelection, stepTypes } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";
import { canStart, currentRun } from "../../state/runs/store.ts";
import { startRun } from "../runs/start.ts";
import { openChild, openRun } from "./open-child.ts";
import { visitsOf } from "./visit-words.ts";

const isJob = () => activeDocument()?.flow.kind === "job";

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
  const runs = visitsOf(currentRun(), name).flatMap((visit) => visit.runs);
  const document = activeDocument()!;
  if (runs.length > 0) await openChild(runs);
  else await openFlow(await host.childFile(document, runInputsOf(document.file), String(settings.file)));
}

const parentRun = () => /^(.*)\.\d+$/.exec(currentRun()?.id ?? "")?.[1];

registerCommands([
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
    enabled: () => canStart() && isJob(),
    run: () => startRun({ fromStart: true }),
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
