import type { ChangeSubject } from "../../../../shared/api/changes.ts";
import type { Draft } from "../../../../shared/api/design.ts";
import type { RowView } from "../../../../shared/api/preview.ts";
import type { GridAction } from "../../../../shared/api/transform.ts";
import type { ChartQuery } from "../../../../shared/api/profile.ts";
import { compareRows } from "../../design/changes/compare-rows.ts";
import type { RowDifference } from "../../design/changes/row-difference.ts";
import { keptSteps } from "../../design/kept/kept-steps.ts";
import { Previewer } from "../../design/previewer.ts";
import { changeFor } from "../../design/transform/changes.ts";
import { transformer } from "../../design/transform/transformer.ts";

export default function previewService() {
  const previewer = new Previewer();
  let abort = new AbortController();
  let underWay: Promise<unknown> = Promise.resolve();
  let compared: { id: string; difference: RowDifference } | undefined;
  return {
    preview(draft: Draft, step: string, rows: number, hopTo?: string) {
      const { signal } = (abort = new AbortController());
      const preview = previewer.preview(draft, step, rows, hopTo, signal);
      underWay = preview.catch(() => {});
      return preview;
    },
    async compare(draft: Draft, earlier: Draft["flow"], subject: ChangeSubject, rows: number) {
      const { signal } = (abort = new AbortController());
      const comparing = compareRows(previewer, [{ ...draft, flow: earlier }, draft], subject, { rows, signal });
      underWay = comparing.catch(() => {});
      compared = { id: crypto.randomUUID(), difference: await comparing };
      return { id: compared.id, ...compared.difference.changes };
    },
    changedRows(id: string, start: number, count: number, whole?: boolean) {
      if (compared?.id !== id) throw new Error("These rows are no longer kept. Refresh the preview");
      return compared.difference.page(start, count, whole);
    },
    keptSteps,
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
