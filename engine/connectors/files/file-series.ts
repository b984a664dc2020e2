import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { asText } from "../../data/column.ts";
import type { Awaitable } from "../../sdk/step.ts";
import type { OutputNames, OutputNameSettings } from "./output-names.ts";

/** One file that is being written. */
export interface Part {
  add(rows: Batch): Awaitable<void>;
  /** `last` says that no further part of this name follows. */
  end(last: boolean): Awaitable<void>;
}

/** The files for one name, of which the last is being written. */
interface Series {
  value: string | undefined;
  parts: number;
  rows: number;
  part?: Part;
}

/** Shares rows out among files, by the field that names them and by their number. */
export function fileSeries(settings: OutputNameSettings, names: OutputNames, begin: (path: string) => Awaitable<Part>) {
  const most = settings.splitRows || Infinity;
  const byPath = new Map<string, Series>();
  const byValue = new Map<string | undefined, Series>();

  /** Values that differ may still name one file, as `a` and `./a` do. */
  function seriesOf(value: string | undefined): Series {
    if (!byValue.has(value)) {
      const path = names.path(value, 0);
      if (!byPath.has(path)) byPath.set(path, { value, parts: 0, rows: 0 });
      byValue.set(value, byPath.get(path)!);
    }
    return byValue.get(value)!;
  }

  async function nextPart(series: Series): Promise<Part> {
    await series.part?.end(false);
    series.rows = 0;
    return (series.part = await begin(names.path(series.value, series.parts++)));
  }

  async function add(series: Series, batch: Batch): Promise<void> {
    for (let first = 0; first < batch.length;) {
      const part = series.part && series.rows < most ? series.part : await nextPart(series);
      const rows = batch.slice(first, first + most - series.rows);
      await part.add(rows);
      series.rows += rows.length;
      first += rows.length;
    }
  }

  return {
    /** `values` names the file of each row, where a field does. */
    async write(batch: Batch, values?: Column): Promise<void> {
      if (!values) return add(seriesOf(undefined), batch);
      const groups = new Map<Series, number[]>();
      asText(values).strings.forEach((value, row) => {
        const series = seriesOf(value!);
        if (!groups.get(series)?.push(row)) groups.set(series, [row]);
      });
      for (const [series, rows] of groups) await add(series, batch.select(Int32Array.from(rows)));
    },
    async finish(evenIfEmpty: boolean): Promise<void> {
      if (byPath.size === 0 && !settings.fileField && evenIfEmpty) await nextPart(seriesOf(undefined));
      for (const { part } of byPath.values()) await part?.end(true);
    },
  };
}
