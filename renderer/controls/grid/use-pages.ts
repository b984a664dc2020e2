import { useEffect, useMemo, useState } from "react";
import type { GridRow } from "../../../shared/api/preview.ts";
import { PAGE_ROWS } from "../../../shared/api/preview.ts";

/** Long values may be cut, unless they are wanted `whole`. */
export type FetchRows = (start: number, count: number, whole?: boolean) => Promise<GridRow[]>;

const MOST_PAGES = 40;

/** The rows from `first` to `last`, fetched a page at a time. While `fetchRows` is new, the old rows stay in view. */
export function usePages(fetchRows: FetchRows, rowCount: number, first: number, last: number, shape: string) {
  const cache = useMemo(
    () => ({ fetchRows, rowCount, pages: new Map<number, GridRow[]>(), asked: new Set<number>() }),
    [fetchRows, rowCount],
  );
  const [shown, setShown] = useState<{ pages: Map<number, GridRow[]>; shape: string }>();
  const [error, setError] = useState<string>();
  const from = Math.floor(Math.max(0, first - PAGE_ROWS / 4) / PAGE_ROWS);
  const to = Math.floor(Math.min(rowCount - 1, last + PAGE_ROWS / 4) / PAGE_ROWS);

  useEffect(() => {
    const { pages, asked } = cache;
    let wanted = true;
    // One page at a time, so that those which have scrolled by meanwhile are never asked for.
    const load = async () => {
      for (let page = from; page <= to && wanted; page++) {
        const start = page * PAGE_ROWS;
        if (!pages.has(page))
          pages.set(page, await cache.fetchRows(start, Math.min(PAGE_ROWS, cache.rowCount - start)));
        asked.delete(page);
        asked.add(page);
        for (const old of [...asked].slice(0, -MOST_PAGES)) if (asked.delete(old)) pages.delete(old);
        if (wanted) setShown({ pages, shape });
      }
    };
    load().then(
      () => wanted && setError(undefined),
      (failure: Error) => wanted && setError(failure.message),
    );
    return () => void (wanted = false);
  }, [cache, from, to, shape]);

  const rowAt = (row: number): GridRow | undefined =>
    shown?.shape === shape ? shown.pages.get(Math.floor(row / PAGE_ROWS))?.[row % PAGE_ROWS] : undefined;
  return { rowAt, error };
}
