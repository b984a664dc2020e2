import { setTimeout as delay } from "node:timers/promises";
import type { Draft } from "../../../shared/api/design.ts";
import type { PreviewApi } from "../../../shared/api/preview.ts";
import type { HostContext } from "./context.ts";
import { keptService } from "./kept-service.ts";
import { scans } from "./scans.ts";
import type previewService from "./services/preview.ts";
import { demandTrust, isTrusted } from "../../storage/user/trust.ts";

/** A preview that has not ended this long after it was told to is killed with its process. */
const STOP_MILLISECONDS = 500;
const MOST_SECONDS = 120;

export function previews(context: HostContext) {
  const kept = keptService<ReturnType<typeof previewService>>(context.processes, "preview");
  let latest = 0;
  let underWay = 0;
  let profiling: Promise<unknown> = Promise.resolve();
  let stopping: Promise<void> | undefined;

  function stop(): Promise<void> | undefined {
    const service = underWay > 0 && kept.peek();
    if (!service) return stopping;
    return (stopping ??= (async () => {
      const answer = service.stop().catch(() => {});
      if (await Promise.race([answer, delay(STOP_MILLISECONDS, "stuck")])) kept.kill();
      stopping = undefined;
    })());
  }

  /** It ends what is under way, and is ended by what comes next. */
  async function inTurn<Answer>(draft: Draft, work: () => Promise<Answer>) {
    demandTrust(draft.file);
    const turn = ++latest;
    await stop();
    if (turn !== latest) return undefined;
    let overdue = false;
    const limit = setTimeout(() => {
      overdue = true;
      kept.kill();
    }, MOST_SECONDS * 1000).unref();
    underWay++;
    try {
      return await work();
    } catch (error) {
      if (turn !== latest) return undefined;
      throw overdue ? new Error(`The preview was stopped after ${MOST_SECONDS} seconds`) : error;
    } finally {
      underWay--;
      clearTimeout(limit);
    }
  }

  const api: PreviewApi = {
    preview: (draft, ...rest) => inTurn(draft, () => kept.get().preview(draft, ...rest)),
    compareRows: (draft, ...rest) => inTurn(draft, () => kept.get().compare(draft, ...rest)),
    changedRows: (...asked) => kept.get().changedRows(...asked),
    async keptSteps(draft) {
      const { sweep, storedFor } = await import("../design/kept/store.ts");
      sweep();
      const hasAny = isTrusted(draft.file) && storedFor(draft.file).length > 0;
      return hasAny ? kept.get().keptSteps(draft) : { kept: [], dropped: [] };
    },
    dropKeptRows: async (file, step) => (await import("../design/kept/store.ts")).dropKept(file, step),
    async stopPreview() {
      latest++;
      await stop();
    },
    countPreviewRows: (table, view) => kept.get().count(table, view),
    previewRows: (table, view, start, count, whole) => kept.get().rows(table, view, start, count, whole),
    // One at a time, so that the pages of a scroll can get in between them.
    profileColumn(table, column) {
      const profile = profiling.then(() => kept.get().profile(table, column));
      profiling = profile.catch(() => {});
      return profile;
    },
    chartPreview: (table, query) => kept.get().chart(table, query),
    ...scans(context),
  };
  return { api, service: () => kept.get(), forget: async () => (await stop(), kept.peek()?.forget()) };
}
