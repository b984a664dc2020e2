import { flowLabel } from "../../shared/flow-files.ts";
import { listenForShortcuts } from "../controls/commands/shortcuts.ts";
import { guardWork } from "../state/flows/keeping.ts";
import { showProject } from "../state/flows/opening.ts";
import { loadStepTypes } from "../state/flows/step-types.ts";
import { activeTab, useTabs } from "../state/flows/tabs.ts";
import { desktop, onHostEvent } from "../host.ts";
import { currentProject, projectLabel, useProjectStore } from "../state/project/project.ts";
import { watchTrust } from "../state/flows/trust.ts";
import { toastError } from "../controls/basics/index.ts";
import { joinDesktop } from "./desktop-shell.ts";
import { useLayout } from "../state/window/layout.ts";
import { loadPreferences } from "../state/window/preferences.ts";
import { recall, remember } from "../state/window/remembered.ts";
import type { Side } from "../state/window/layout.ts";

/** The address names the open project, so that a reload comes back to it. */
function showPlace(): void {
  const [project, tab] = [currentProject(), activeTab()];
  const title = [tab && flowLabel(tab.file), project && projectLabel(project), "Samovar"].filter(Boolean).join(" · ");
  if (document.title !== title) document.title = title;
  const search = project ? `?${new URLSearchParams({ open: project.folder }).toString()}` : "";
  if (location.search !== search) history.replaceState(null, "", location.pathname + search);
}

/** A project's plugins come and go with the project, and with its trust. */
function followPlugins(): void {
  const place = () => currentProject()?.file;
  const load = () => void loadStepTypes(place()).catch(toastError);
  useProjectStore.subscribe(({ project }, before) => project?.file !== before.project?.file && load());
  onHostEvent("trustChanged", load);
  if (place()) load();
}

function keepPanesShown(): void {
  useLayout.setState(recall<Record<Side, boolean>>("panes") ?? {});
  useLayout.subscribe(({ left, bottom, right }) => remember("panes", { left, bottom, right }));
}

/** Whatever fails here, the window opens. */
export async function start(): Promise<void> {
  listenForShortcuts();
  keepPanesShown();
  watchTrust();
  guardWork();
  const path = new URLSearchParams(location.search).get("open");
  const loading = [loadPreferences(), loadStepTypes(), ...(path ? [showProject(path)] : [])];
  await Promise.all(loading.map((work) => work.catch(toastError)));
  useLayout.setState({ started: true, leftPane: activeTab() ? "Steps" : "Project" });
  for (const store of [useTabs, useProjectStore]) store.subscribe(showPlace);
  showPlace();
  followPlugins();
  if (desktop) joinDesktop(desktop);
}
