import { flushSync } from "react-dom";
import type { SettingPath } from "../../../shared/settings.ts";
import { select, selectStep } from "../flows/store.ts";
import { useLayout } from "../window/layout.ts";
import { openFlow } from "../flows/opening.ts";
import { currentProject, refreshProject } from "../project/project.ts";

/** Shows a step's settings, or the flow's, with the focus as near to one setting as there is a control. */
export function revealSetting(step: string | undefined, setting: SettingPath = []): void {
  flushSync(() => {
    if (step === undefined) select({});
    else selectStep(step);
    useLayout.setState({ right: true });
  });
  const places = setting.map((_, index) => `[data-setting="${CSS.escape(setting.slice(0, index + 1).join("."))}"]`);
  const nearest = [".form", ...places].map((place) => document.querySelector(`.inspector ${place}`)).findLast(Boolean);
  const controls = ":is(input, select, textarea, .cm-content, .code-editor > pre)";
  const invalid = nearest?.querySelector<HTMLElement>(`[data-invalid] ${controls}`);
  (invalid ?? nearest?.querySelector<HTMLElement>(controls))?.focus();
}

/** Opens a flow of the project by its path there, at a step. */
export async function revealInProject(path: string, step?: string, setting?: SettingPath): Promise<void> {
  await refreshProject();
  const flow = currentProject()?.flows.find((each) => each.path === path);
  if (!flow) throw new Error(`${path} is not in the project`);
  await openFlow(flow.file);
  revealSetting(step, setting);
}
