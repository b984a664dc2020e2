import type { Draft } from "../../../../shared/api/design.ts";
import type { RowView } from "../../../../shared/api/preview.ts";
import type { GridAction } from "../../../../shared/api/transform.ts";
import type { ChartQuery } from "../../../../shared/api/profile.ts";
import { Previewer } from "../../design/previewer.ts";
import { changeFor } from "../../design/transform/changes.ts";
import { transformer } from "../../design/transform/transformer.ts";

export default function previewService() {
  const previewer = new Previewer();
  let abort = new AbortController();
  let underWay: Promise<unknown> = Promise.resolve();
  return {
    preview(draft: Draft, step: string, rows: number, hopTo?: string) {
      const { signal } = (abort = new AbortController());
      const preview = previewer.preview(draft, step, rows, hopTo, signal);
      underWay = preview.catch(() => {});
      return preview;
    },
    /** Answers once the preview under way has ended, which a runaway script never does. */
    async stop() {
      abort.abort();
      await underWay;
    },
    ...transformer(previewer, () => abort.signal),
    changeFor: (table: string, action: GridAction) => changeFor(action, previewer.table(table)),
    forget: () => previewer.forget(),
    count: (table: string, view: RowView) => previewer.table(table).count(view),
    rows: (table: string, view: RowView, start: number, count: number, whole?: boolean) =>
      previewer.table(table).page(view, start, count, previewer.sources, whole),
    profile: (table: string, column: number) => previewer.table(table).profile(column),
    chart: (table: string, query: ChartQuery) => previewer.table(table).chart(query),
  };
}
