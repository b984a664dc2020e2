import type { SettingPath } from "../../../shared/settings.ts";
import { select, selectStep } from "../flows/store.ts";
import { useLayout } from "../window/layout.ts";
import { openFlow } from "../flows/opening.ts";
import { currentProject, refreshProject } from "../project/project.ts";

/** Time for the panel, and an editor that is loaded on first use, to appear. */
const RENDER_MILLISECONDS = 80;

/** Shows a step's settings, or the flow's, with the focus as near to one setting as there is a control. */
export function revealSetting(step: string | undefined, setting: SettingPath = []): void {
  if (step === undefined) select({});
  else selectStep(step);
  useLayout.setState({ right: true });
  // A user who has meanwhile clicked or typed somewhere keeps the focus.
  const waiting = new AbortController();
  for (const type of ["pointerdown", "input"])
    addEventListener(type, () => waiting.abort(), { capture: true, signal: waiting.signal });
  setTimeout(() => {
    if (waiting.signal.aborted) return;
    waiting.abort();
    const places = setting.map((_, index) => `[data-setting="${CSS.escape(setting.slice(0, index + 1).join("."))}"]`);
    const nearest = [".form", ...places]
      .map((place) => document.querySelector(`.inspector ${place}`))
      .findLast(Boolean);
    const controls = ":is(input, select, textarea, .cm-content)";
    (
      nearest?.querySelector<HTMLElement>(`[data-invalid] ${controls}`) ?? nearest?.querySelector<HTMLElement>(controls)
    )?.focus();
  }, RENDER_MILLISECONDS);
}

/** Opens a flow of the project by its path there, at a step. */
export async function revealInProject(path: string, step?: string, setting?: SettingPath): Promise<void> {
  await refreshProject();
  const flow = currentProject()?.flows.find((each) => each.path === path);
  if (!flow) throw new Error(`${path} is not in the project`);
  await openFlow(flow.file);
  revealSetting(step, setting);
}
