import type { PreviewTable } from "../../../shared/api/preview.ts";
import type { Scanned, ScanRequest } from "../../../shared/api/profile.ts";
import { counted } from "../../../shared/run-words.ts";
import { Badge, Button } from "../../controls/basics/index.ts";
import { usePreview } from "../../state/design/preview.ts";
import type { ScanState } from "./scans.ts";
import { startScan, stopScans } from "./scans.ts";

/** Which rows a profile or chart is of. A preview that no source was cut for may still lack the later pages of an API. */
export function useCoverage({ rowCount }: PreviewTable, scanned?: Scanned<unknown>) {
  const isCut = usePreview(({ preview }) => preview !== undefined && preview.cuts.length > 0);
  if (!scanned) {
    const rows = counted(rowCount, "row");
    return { isSample: isCut, words: isCut ? `A sample of ${rows}` : `The preview's ${rows}`, notes: [] };
  }
  const notes = [
    ...scanned.failed.map(({ step, rows }) => `Leaves out ${counted(rows, "row")} that failed in ${step}`),
    ...scanned.notRun.map((step) => `${step} was not run, and only passed its rows on`),
  ];
  return { isSample: false, words: `All ${counted(scanned.rows, "row")}`, notes };
}

export function ScanProgressBar({ scan: { id, progress } }: { scan: ScanState }) {
  return (
    <>
      <progress className="thin-progress" aria-label="Reading all rows" value={progress?.fraction} />
      <span className="muted truncate">{counted(progress?.rows ?? 0, "row")}</span>
      <Button aria-label="Stop reading" onClick={() => stopScans((scan) => scan.id === id)}>
        Stop
      </Button>
    </>
  );
}

/** Says whether the figures are of a sample, and offers to read all rows. */
export function Coverage({ table, request, scan }: { table: PreviewTable; request: ScanRequest; scan?: ScanState }) {
  const { isSample, words } = useCoverage(table, scan?.scanned);
  const isStale = usePreview(({ loading, failure }) => loading || failure !== undefined);
  return (
    <div className="coverage">
      <Badge tone={scan?.scanned ? "accent" : isSample ? "warning" : "neutral"}>
        {scan?.progress ? "Sample" : words}
      </Badge>
      {scan?.progress ? (
        <ScanProgressBar scan={scan} />
      ) : (
        !scan?.scanned && (
          <Button disabled={isStale} onClick={() => startScan(table, request)}>
            Read all rows
          </Button>
        )
      )}
      {scan?.error && <p role="alert">{scan.error}</p>}
    </div>
  );
}
