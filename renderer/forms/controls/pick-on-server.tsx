import { SERVERS } from "../../../shared/addresses.ts";
import type { PickOptions } from "../../../shared/api/workspace.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { FileBrowser } from "../../controls/files/file-browser.tsx";
import { host } from "../../host.ts";
import { currentDraft } from "../../state/design/draft.ts";

/** Asks for the address of a file or folder on a server. Without an address to `start` at, it lists the connections. */
export async function pickOnServer(options: PickOptions): Promise<string | undefined> {
  const list = (base: string, path: string) => host.listServerFolder(currentDraft(), base, path);
  // The address may be half typed, or its server gone.
  const first = await list(SERVERS, options.start ?? SERVERS).catch(() => list(SERVERS, SERVERS));
  const name = options.mode === "save" ? first.missing.join("/") : "";
  return showOverlay<string>((close) => (
    <FileBrowser options={{ ...options, onlyNames: true }} first={first} firstName={name} list={list} close={close} />
  ));
}
