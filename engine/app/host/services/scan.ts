import type { Draft } from "../../../../shared/api/design.ts";
import type { ScanRequest, ScanSubject } from "../../../../shared/api/profile.ts";
import { Scan } from "../../design/scan.ts";

export default function scanService(_host: object, hostGone: AbortSignal) {
  const scan = new Scan();
  const abort = new AbortController();
  const signal = AbortSignal.any([hostGone, abort.signal]);
  return {
    read: (draft: Draft, subject: ScanSubject, request: ScanRequest) => scan.read(draft, subject, request, { signal }),
    progress: () => scan.progress,
    stop: () => abort.abort(),
  };
}
