import type { FullPreviewApi } from "../../../shared/api/changes.ts";
import type { Draft } from "../../../shared/api/design.ts";
import type { Remote } from "../../../shared/channel.ts";
import type { ProfileApi } from "../../../shared/api/profile.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { demandTrust } from "../../storage/user/trust.ts";
import type { HostContext } from "./context.ts";
import type { ServiceProcess } from "./processes.ts";
import type scanService from "./services/scan.ts";

/** A scan has this long to end its queries before its process is killed. */
const STOP_MILLISECONDS = 500;
/** A browser lets a hidden window ask only once a minute. */
const UNWATCHED_MILLISECONDS = 150_000;

type ScanService = ReturnType<typeof scanService>;

/** Each scan has a process of its own, so that previews go on meanwhile and Stop always works. */
export function scans({ processes }: HostContext): Omit<ProfileApi, "profileColumn" | "chartPreview"> & FullPreviewApi {
  const going = new Map<string, ServiceProcess<ScanService> & { unwatched: NodeJS.Timeout }>();

  function stop(id: string): void {
    const scan = going.get(id);
    if (!scan) return;
    going.delete(id);
    scan.service.stop().catch(() => {});
    setTimeout(() => scan.kill(), STOP_MILLISECONDS).unref();
  }

  async function watched<Answer>(id: string, draft: Draft, work: (service: Remote<ScanService>) => Promise<Answer>) {
    demandTrust(draft.file);
    const unwatched = setTimeout(() => stop(id), UNWATCHED_MILLISECONDS).unref();
    const scan = { ...processes.start<ScanService>("scan"), unwatched };
    going.set(id, scan);
    try {
      const scanned = await work(scan.service);
      return going.has(id) ? scanned : undefined;
    } catch (error) {
      if (going.has(id)) throw error;
      return undefined;
    } finally {
      going.delete(id);
      clearTimeout(unwatched);
      scan.kill();
    }
  }

  return {
    scanRows: (id, draft, subject, request) =>
      watched(id, draft, (service) => service.read(draft, subject, request) as Promise<never>),
    keepRows: (id, draft, step) => watched(id, draft, (service) => service.keep(draft, step)),
    trialRun: (id, draft) => watched(id, draft, (service) => service.trial(draft)),
    async scanProgress(id) {
      const scan = going.get(id);
      scan?.unwatched.refresh();
      return scan?.service.progress().catch(() => undefined);
    },
    stopScan: async (id) => stop(id),
    savePicture: (file, png) => saveFile(file, png),
  };
}
