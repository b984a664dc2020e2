import type { Inlining } from "../../../shared/api/extraction.ts";
import type { Flow } from "../../../shared/flow.ts";
import { fileNameOf, isNativeFlow } from "../../../shared/flow-files.ts";
import { askText, toast } from "../../controls/basics/index.ts";
import { queueEdit } from "../../controls/commands/pending-edits.ts";
import type { Command } from "../../controls/commands/registry.ts";
import { host } from "../../host.ts";
import { arranged } from "../../state/flows/arrange.ts";
import type { Box } from "../../state/flows/geometry.ts";
import { boundsOf, cardsOf, dropToClear, noteBox, setPlaces } from "../../state/flows/geometry.ts";
import { openFlow, tabOfFile } from "../../state/flows/opening.ts";
import { isUntitled } from "../../state/flows/saving.ts";
import type { Tab } from "../../state/flows/tabs.ts";
import {
  activeTab,
  currentSelection,
  isDirty,
  replaceFlow,
  revealSteps,
  tabById,
  whyNoRenames,
} from "../../state/flows/tabs.ts";
import { demandApplied } from "../../state/flows/unapplied.ts";
import { nothing } from "../../state/flows/selection.ts";
import { refreshProject } from "../../state/project/project.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";
import { makeRoom, shift } from "./group-edits.ts";
import { flowNow, selectedSteps, soleGroup, stepCount } from "./selected.ts";
import { focusCanvas } from "./view.ts";

function draftOf({ document, file }: Tab) {
  demandApplied(document!.flow);
  const refusal = whyNoRenames(file);
  if (refusal) throw new Error(refusal);
  return { ...document!, inputs: runInputsOf(file) };
}

/** Puts the host's answer in a tab as one edit. */
function adopt({ id, document }: Tab, flow: Flow, steps: string[]): void {
  const tab = tabById(id);
  if (!tab || tab.document !== document) throw new Error("The flow was edited meanwhile. Try again");
  replaceFlow(tab, flow, { selection: { ...nothing, steps } });
  revealSteps(steps);
}

async function extract(): Promise<void> {
  const { id, file: own } = activeTab()!;
  if (isUntitled(activeTab()!) || !isNativeFlow(own))
    throw new Error("Save this flow first. The sub-transformation will be written beside it");
  const { steps } = currentSelection();
  const accept = async (name: string) => {
    if (/[\\/]/.test(name))
      throw new Error(
        "Give a name with no folder. The new flow is written beside this one, and can be moved afterwards",
      );
    const tab = tabById(id)!;
    const file = await host.flowFile(own.slice(0, -fileNameOf(own).length), name, "transformation");
    const taken = new Error(`There is already a flow called ${name}. Choose another name`);
    const [version] = await host.versions([file]);
    if (version !== null || tabOfFile(file)) throw taken;
    const { flow, child, step, note } = await host.extractSteps(draftOf(tab), steps, file);
    await host.beginFlow(file);
    if ("conflict" in (await host.saveFlow({ file, flow: child }, null, file))) throw taken;
    adopt(tab, flow, [step]);
    toast([`Saved ${fileNameOf(file)}.`, note].filter(Boolean).join(" "), "info", {
      label: "Open it",
      run: () => openFlow(file),
    });
    await refreshProject();
  };
  const value = soleGroup()?.name ?? "";
  await askText({ title: "Extract to a sub-transformation", label: "Name", value, button: "Extract", accept });
  focusCanvas();
}

/** Sets the added steps where the card of their Sub-transformation step was. */
function placed({ flow, steps, notes }: Inlining, card: Box): Flow {
  if (steps.length === 0) return flow;
  if (!steps.every((name) => Object.hasOwn(flow.layout, name))) setPlaces(flow, arranged(steps, flow.hops, [0, 0]));
  const corner = boundsOf(cardsOf(flow, steps));
  const [right, down] = [card.x - corner.x, card.y - corner.y];
  shift(flow, steps, right, down);
  makeRoom(flow, steps, card);
  for (const note of notes) {
    note.position = [note.position[0] + right, note.position[1] + down];
    note.position[1] += dropToClear(flow, [noteBox(note)]);
    flow.notes.push(note);
  }
  return flow;
}

function inline(): Promise<void> {
  const tab = activeTab()!;
  const [{ name, settings }] = selectedSteps();
  return queueEdit(async () => {
    const draft = draftOf(tab);
    const file = await host.childFile(draft, draft.inputs, String(settings.file));
    if (tabOfFile(file) && isDirty(tabOfFile(file)!))
      throw new Error(`${fileNameOf(file)} has unsaved edits. Save or undo them first`);
    const inlining = await host.inlineStep(draft, name);
    adopt(tab, placed(inlining, cardsOf(draft.flow, [name])[0]), inlining.steps);
    toast(`The steps of ${fileNameOf(file)} are in this flow now. That file is unchanged.`);
  });
}

const extracting = { menu: "Flow", scope: "canvas", section: "group", context: ["step"] } satisfies Partial<Command>;

export const extractionCommands: Command[] = [
  {
    ...extracting,
    id: "flow.extract",
    title: "Extract to a sub-transformation…",
    enabled: () => stepCount() > 0 && flowNow().kind === "transformation",
    run: extract,
  },
  {
    ...extracting,
    id: "flow.inline",
    title: "Put the sub-transformation's steps here",
    enabled: () =>
      stepCount() === 1 &&
      selectedSteps()[0]?.type === "sub-transformation" &&
      Boolean(selectedSteps()[0].settings.file),
    run: inline,
  },
];
