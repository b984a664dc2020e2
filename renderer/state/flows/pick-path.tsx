import type { PickOptions } from "../../../shared/api/workspace.ts";
import { activeTab } from "./tabs.ts";
import { desktop, host } from "../../host.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { FileBrowser } from "../../controls/files/file-browser.tsx";
import { currentProject } from "../project/project.ts";

/** Asks for an absolute path, in the system's dialog or, in a browser, from the host's listing. */
export async function pickAbsolutePath(options: PickOptions = {}): Promise<string | undefined> {
  const listing = await host.listFolder(currentProject()?.folder, options.start ?? "");
  const name = options.mode === "save" ? listing.missing.join(listing.separator) : "";
  if (desktop) return desktop.pickPath({ ...options, start: listing.folder + listing.separator + name });
  return showOverlay<string>((close) => (
    <FileBrowser options={options} first={listing} firstName={name} close={close} />
  ));
}

/** Asks for a path for a setting of the active flow. Inside its project, the path is relative. */
export async function pickPath(options: PickOptions = {}): Promise<string | undefined> {
  const owner = activeTab()?.file ?? currentProject()?.file;
  const path = await pickAbsolutePath({ ...options, onlyNames: true });
  return path && owner ? host.pathForFlow(owner, path) : path;
}
