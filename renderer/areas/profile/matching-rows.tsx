import { useCallback } from "react";
import type { PreviewTable } from "../../../shared/api/preview.ts";
import type { MatchingRows as Matches, RowTest } from "../../../shared/api/profile.ts";
import { counted } from "../../../shared/run-words.ts";
import { Button, Empty } from "../../controls/basics/index.ts";
import { Grid } from "../../controls/grid/grid.tsx";
import { ScanProgressBar } from "./coverage.tsx";
import { startScan, useScan } from "./scans.ts";

function MatchGrid({ table, column, matches }: { table: PreviewTable; column: number; matches: Matches }) {
  const { rows, whole, hasMore } = matches;
  const fetchRows = useCallback(
    async (start: number, count: number, uncut = false) =>
      rows.slice(start, start + count).map((row, at) => (uncut && whole[start + at]) || row),
    [rows, whole],
  );
  return (
    <>
      <Grid
        label="Matching rows"
        fields={table.fields}
        rowCount={rows.length}
        fetchRows={fetchRows}
        revealColumn={column}
        showSource
      />
      <p className="data-foot">
        {hasMore ? `The first ${counted(rows.length, "match")}` : counted(rows.length, "match")} among all rows
      </p>
    </>
  );
}

/** The rows of a bar of a full profile. A sample may have none of them, so they are read anew. */
export function MatchingRows({ table, where }: { table: PreviewTable; where: RowTest }) {
  const request = { kind: "rows", where } as const;
  const scan = useScan(table, request);
  if (scan?.scanned) return <MatchGrid table={table} column={where.column} matches={scan.scanned.answer} />;
  return (
    <Empty
      icon="search"
      title={scan?.progress ? "Looking through all rows…" : (scan?.error ?? "The search was stopped")}
    >
      <span className="coverage">
        {scan?.progress ? (
          <ScanProgressBar scan={scan} />
        ) : (
          <Button onClick={() => startScan(table, request)}>Look again</Button>
        )}
      </span>
    </Empty>
  );
}
