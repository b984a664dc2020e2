import { create } from "zustand";
import type { StepType } from "../../../shared/analysis.ts";
import { flowKindOf } from "../../../shared/flow-files.ts";
import { activate, newFlow, openFlow, showProject } from "../../state/flows/opening.ts";
import { stepTypes } from "../../state/flows/step-types.ts";
import { activeDocument, activeTab, tabById } from "../../state/flows/tabs.ts";
import { desktop, host } from "../../host.ts";
import { runStepAction } from "../../state/design/step-actions.ts";
import { currentProject, refreshProject } from "../../state/project/project.ts";
import { ask, Button } from "../../controls/basics/index.ts";
import { place } from "./adding.tsx";
import type { Point } from "../../state/flows/geometry.ts";
import { cardAround } from "../../state/flows/geometry.ts";

const useCopying = create<{ copying?: { name: string; done: number; cancel(): void } }>(() => ({}));

export function CopyProgress() {
  const { copying } = useCopying();
  if (!copying) return null;
  return (
    <div className="toast copy-progress">
      <span>Copying {copying.name} into the project</span>
      <progress value={copying.done} aria-label={`Copying ${copying.name}`} />
      <Button onClick={copying.cancel}>Cancel</Button>
    </div>
  );
}

/** The browser streams the file from its disk. Gives where it was put, or nothing if the user cancelled. */
function upload(file: File, flowFile: string): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    // Unlike fetch, this reports how much has been sent.
    const request = new XMLHttpRequest();
    const show = (done: number) =>
      useCopying.setState({ copying: { name: file.name, done, cancel: () => request.abort() } });
    request.upload.onprogress = ({ loaded, total }) => show(loaded / total);
    request.onabort = () => resolve(undefined);
    request.onloadend = () => {
      useCopying.setState({ copying: undefined });
      if (request.status === 200) resolve(request.responseText);
      else reject(new Error(request.responseText || `${file.name} could not be copied into the project`));
    };
    request.open("POST", `upload?${new URLSearchParams({ flow: flowFile, name: file.name }).toString()}`);
    request.send(file);
  });
}

/** The type of step with the longest ending that fits, as `.csv.gz` is longer than `.gz`. */
function readerOf(name: string): { type: StepType; stem: string } | undefined {
  const endings = stepTypes().flatMap((type) =>
    type.opens.map((ending) => ({ type, ending: ending.replace(/^\.?/, ".") })),
  );
  const [best] = endings
    .filter(({ ending }) => name.toLowerCase().endsWith(ending))
    .sort((one, other) => other.ending.length - one.ending.length);
  return best && { type: best.type, stem: name.slice(0, -best.ending.length) };
}

/** In a trusted project the copy is trusted too, so the user is asked first. */
async function copyFlow(file: File): Promise<void> {
  if (!currentProject()) await showProject(await host.personalProject());
  const project = currentProject()!;
  if (await host.isTrusted(project.file)) {
    const message = `A browser can only open a copy of a dropped flow. ${project.name} is trusted, so a preview of the copy will run its scripts and queries.`;
    if (!(await ask(`Copy ${file.name} into the project?`, message, ["Copy and open"]))) return;
  }
  const path = await upload(file, project.file);
  if (path) await Promise.all([openFlow(path), refreshProject()]);
}

async function dropFile(file: File, point: Point | undefined): Promise<void> {
  const onDisk = desktop?.pathOf(file);
  if (flowKindOf(file.name)) return onDisk ? openFlow(onDisk) : copyFlow(file);
  const reader = readerOf(file.name);
  if (!reader) {
    const known = [...new Set(stepTypes().flatMap(({ opens }) => opens))].join(", ");
    throw new Error(
      `No step reads ${file.name} by its ending. Drop one of ${known}, or add an input step and choose the file there.`,
    );
  }
  if (activeDocument()?.flow.kind !== reader.type.flowKind) await newFlow(reader.type.flowKind);
  const { id, file: flowFile } = activeTab()!;
  const path = onDisk || (await upload(file, flowFile));
  if (!path) return;
  const settings = { file: await host.pathForFlow(flowFile, path) };
  const trusted = await host.isTrusted(flowFile);
  const tab = tabById(id);
  if (!tab?.document) return;
  activate(tab);
  const name = place(
    reader.type,
    { position: point ? cardAround(point) : [40, 40] },
    { name: `Read ${reader.stem}`, settings },
  );
  if (trusted && reader.type.actions.some((action) => action.name === "detect"))
    await runStepAction(name, "detect", `add ${name}`);
}

/** Makes a configured input step of each data file. */
export async function dropFiles(files: File[], point?: Point): Promise<void> {
  for (const file of files) await dropFile(file, point);
}
