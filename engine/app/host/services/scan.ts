import type { Draft } from "../../../../shared/api/design.ts";
import type { ScanRequest, ScanSubject } from "../../../../shared/api/profile.ts";
import { keepRows } from "../../design/keep-rows.ts";
import { trialRun } from "../../design/trial-run.ts";
import { Scan } from "../../design/scan.ts";

export default function scanService(_host: object, hostGone: AbortSignal) {
  const scan = new Scan();
  const abort = new AbortController();
  const signal = AbortSignal.any([hostGone, abort.signal]);
  return {
    read: (draft: Draft, subject: ScanSubject, request: ScanRequest) => scan.read(draft, subject, request, { signal }),
    keep: (draft: Draft, step: string) => keepRows(scan, draft, step, { signal }),
    trial: (draft: Draft) => trialRun(scan, draft, { signal }),
    progress: () => scan.progress,
    stop: () => abort.abort(),
  };
}
