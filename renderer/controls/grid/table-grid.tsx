import { useCallback } from "react";
import type { Table } from "../../../shared/fields.ts";
import type { GridProps } from "./grid-props.ts";
import { Grid } from "./grid.tsx";

/** A grid of rows that are already in hand. */
export function TableGrid({ table, ...rest }: { table: Table } & Omit<GridProps, "fields" | "rowCount" | "fetchRows">) {
  const fetchRows = useCallback(
    async (start: number, count: number) => table.rows.slice(start, start + count).map((values) => ({ values })),
    [table],
  );
  return <Grid {...rest} fields={table.fields} rowCount={table.rows.length} fetchRows={fetchRows} />;
}
