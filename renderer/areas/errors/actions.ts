import type { Step } from "../../../shared/flow.ts";
import type { OfferedRemedy, OpenCause } from "../../../shared/rejects.ts";
import { counted } from "../../../shared/run-words.ts";
import { editStep, selectStep } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { showSql } from "../../state/design/step-actions.ts";
import { pickAbsolutePath } from "../../state/flows/pick-path.tsx";
import { launch } from "../../state/runs/store.ts";
import { toast } from "../../controls/basics/index.ts";

function editAndShow(name: string, change: (step: Step) => void): void {
  editStep(name, change);
  selectStep(name);
}

export function applyRemedy(name: string, { settings, sql }: OfferedRemedy): void {
  if (settings) editAndShow(name, (step) => Object.assign(step.settings, settings));
  if (sql) showSql(sql);
}

export const setRowsAside = (name: string) => editAndShow(name, (step) => (step.onError = "set-aside"));

export const endBranchOnNo = (name: string) => editAndShow(name, (entry) => (entry.onNo = "end-branch"));

export const retry = ({ run, step }: OpenCause, after: string) =>
  launch((document, inputs) => host.retryRows({ run, step, after }, document, inputs));

export async function exportRows({ run, id }: OpenCause, flow: string): Promise<void> {
  const file = await pickAbsolutePath({ mode: "save", title: "Export rejected rows", start: `${flow}-rejected.csv` });
  if (file !== undefined) toast(`Wrote ${counted(await host.exportRejects(run, id, file), "row")} to ${file}`);
}
