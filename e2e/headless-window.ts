import { vi } from "vitest";
import { createHost } from "../engine/app/host/host.ts";

/** The window's own state and edits, with nothing drawn, connected to a real host as they are in Electron. */
export async function headlessWindow() {
  const server = createHost();
  const ends = {};
  server.attach({ send: (text) => ends.window(text), listen: (receive) => (ends.host = receive) });
  const samovarDesktop = { send: (text) => ends.host(text), onMessage: (receive) => (ends.window = receive) };
  vi.stubGlobal("window", { samovarDesktop });
  const { host } = await import("../renderer/host.ts");
  vi.unstubAllGlobals();
  const stored = new Map();
  vi.stubGlobal("sessionStorage", { setItem: (key, value) => stored.set(key, value) });
  const modules = await Promise.all([
    import("../renderer/areas/canvas/edits.ts"),
    import("../renderer/areas/canvas/fragment.ts"),
    import("../renderer/controls/basics/toast.tsx"),
    import("../renderer/state/design/rename.ts"),
    import("../renderer/state/flows/keeping.ts"),
    import("../renderer/state/flows/opening.ts"),
    import("../renderer/state/flows/saving.ts"),
    import("../renderer/state/flows/step-types.ts"),
    import("../renderer/state/flows/tabs.ts"),
    import("../renderer/state/runs/store.ts"),
  ]);
  async function close() {
    vi.unstubAllGlobals();
    await server.close();
  }
  return Object.assign({ host, close }, ...modules);
}
