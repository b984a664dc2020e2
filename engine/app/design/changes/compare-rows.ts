import type { ChangeSubject } from "../../../../shared/api/changes.ts";
import type { Draft } from "../../../../shared/api/design.ts";
import type { Previewer } from "../previewer.ts";
import { SampleTable } from "../sample-table.ts";
import { RowDifference } from "./row-difference.ts";

/** Of each source. */
export const MOST_COMPARED_ROWS = 100_000;

interface CompareOptions {
  rows: number;
  signal?: AbortSignal;
  /** Reads the sources themselves, even where rows are kept. */
  fresh?: boolean;
}

/** Previews a step in two versions of a flow. Steps that both have in common run once, so a clock or a die gives no difference. */
export async function compareRows(
  previewer: Previewer,
  versions: [before: Draft, after: Draft],
  subject: ChangeSubject,
  options: CompareOptions,
): Promise<RowDifference> {
  const { step, earlierStep, port, hopTo } = subject;
  const rows = Math.min(options.rows, MOST_COMPARED_ROWS);
  const previewOf = async (draft: Draft, name: string, version: string) => {
    const preview = await previewer.preview(draft, name, rows, hopTo, options.signal, options.fresh);
    const { failure } = preview;
    if (failure) throw new Error(`The ${version} version gives no rows. "${failure.step}": ${failure.message}`);
    const table = preview.tables.find((each) => each.port === port);
    return { ...preview, table: table && previewer.table(table.id) };
  };
  const after = await previewOf(versions[1], step, "later");
  const before = await previewOf(versions[0], earlierStep, "earlier");
  // The first of a step's kept rows are another sample than those that the first rows of its sources give.
  if (!options.fresh && JSON.stringify(before.kept) !== JSON.stringify(after.kept))
    return compareRows(previewer, versions, subject, { ...options, fresh: true });
  const none = new SampleTable((after.table ?? before.table)?.fields ?? [], []);
  const cuts = after.cuts.length > 0 ? after.cuts : before.cuts;
  return new RowDifference(before.table ?? none, after.table ?? none, previewer.sources, cuts);
}
