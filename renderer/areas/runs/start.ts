import type { FlowDocument } from "../../../shared/api/document.ts";
import type { StartOptions } from "../../../shared/api/runs.ts";
import { flowLabel } from "../../../shared/flow-files.ts";
import type { JobStart } from "../../../shared/job.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { ask } from "../../controls/basics/index.ts";
import { host } from "../../host.ts";
import { saveTab } from "../../state/flows/saving.ts";
import { isDirty, useTabs } from "../../state/flows/tabs.ts";
import { launch } from "../../state/runs/store.ts";
import { askToResume } from "./resume-prompt.tsx";
import { askAboutUnfinished } from "./unfinished-prompt.tsx";

/** The flows that a run starts are read from their files. Gives whether the run is to go ahead. */
async function settleUnsavedChildren(document: FlowDocument, inputs: RunInputs): Promise<boolean> {
  const edited = useTabs.getState().tabs.filter((tab) => isDirty(tab) && tab.file !== document.file);
  const called = edited.length > 0 ? await host.calledFlows(document, inputs) : [];
  const tabs = edited.filter(({ file }) => called.includes(file));
  if (tabs.length === 0) return true;
  const names = tabs.map(({ file }) => flowLabel(file)).join(", ");
  const text = `${flowLabel(document.file)} runs other flows as they are saved, without your latest edits.`;
  const answer = await ask(`Save ${names} first?`, text, ["Run what is saved", "Save and run"]);
  if (answer !== "Save and run") return answer !== undefined;
  for (const { id } of tabs) if (!(await saveTab(id))) return false;
  return true;
}

/** How a job is to start, and with what. One that has an unfinished run asks, and Cancel gives nothing. */
async function chooseStart(
  document: FlowDocument,
  given: RunInputs,
): Promise<{ inputs: RunInputs; start: JobStart } | undefined> {
  const [own, others] = await Promise.all([
    host.resumePoint(document, given),
    host.otherUnfinishedRuns(document, given),
  ]);
  const choice = own || others.length === 0 ? { inputs: given } : await askAboutUnfinished(others, given);
  if (!choice) return undefined;
  const { inputs, takeOver } = choice;
  const point = takeOver === undefined ? own : await host.resumePoint(document, inputs, takeOver);
  const start = point ? await askToResume(point, others.length - (own ? 0 : 1)) : {};
  if (!start) return undefined;
  // Had another run finished the job meanwhile, Resume would run all of it again.
  if (point && JSON.stringify(await host.resumePoint(document, inputs, takeOver)) !== JSON.stringify(point))
    throw new Error("Another window or program has run this job meanwhile, so it was not started. Look at its runs");
  return { inputs, start: { ...start, takeOver } };
}

/** A value may outlast its parameter, as when another window renames that. Gives whether the run is to go ahead. */
async function settleStrayValues({ flow }: FlowDocument, { parameters = {} }: RunInputs): Promise<boolean> {
  const stray = Object.keys(parameters).filter((name) => !Object.hasOwn(flow.parameters, name));
  const unset = Object.keys(flow.parameters).filter((name) => !Object.hasOwn(parameters, name));
  if (stray.length === 0 || unset.length === 0) return true;
  const text = `You gave a value for ${stray.join(", ")}, which the flow no longer has. You gave none for ${unset.join(", ")}.`;
  return (await ask("The flow's parameters have changed", text, ["Run anyway"])) !== undefined;
}

export const startRun = (options: StartOptions = {}) =>
  launch(async (document, inputs) => {
    if (!(await settleStrayValues(document, inputs))) return undefined;
    if (!(await settleUnsavedChildren(document, inputs))) return undefined;
    const isDecided = options.fromStart || options.resume || options.fromEntry !== undefined;
    const mayResume = document.flow.kind === "job" && !isDecided;
    const chosen = mayResume ? await chooseStart(document, inputs) : { inputs, start: {} };
    return chosen && host.startRun(document, chosen.inputs, { ...options, ...chosen.start });
  });
