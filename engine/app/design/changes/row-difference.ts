import type { RowChanges } from "../../../../shared/api/changes.ts";
import type { GridField, GridRow, Preview } from "../../../../shared/api/preview.ts";
import { cellToJson } from "../../../data/json.ts";
import type { Sources } from "../../../runtime/transformations/sources.ts";
import { withoutMark } from "../sample-step.ts";
import type { SampleTable } from "../sample-table.ts";
import type { Compared } from "./pair-rows.ts";
import { pairRows } from "./pair-rows.ts";

interface Line extends Pick<GridRow, "change" | "differs"> {
  row: number;
  /** Of a row that is the same: its position in the earlier table. */
  twin?: number;
}

const namesOf = ({ fields }: SampleTable) => fields.map(({ name }) => name);

/** Values are compared as they are written, so the integer 5 and the text 5 differ only in their column's type. */
function compared(table: SampleTable, names: string[], sources: Sources): Compared {
  const columns = names.map((name) => namesOf(table).indexOf(name));
  const side: Compared = { cells: [], origins: [] };
  for (const batch of table.batches) {
    const own = columns.map((at) => batch.column(at));
    for (let row = 0; row < batch.length; row++) {
      const values = own.map((column, at) => cellToJson(column, row, table.fields[columns[at]]));
      side.cells.push(values.map((value) => (value === null ? null : String(value))));
      const origin = sources.find(batch.origins[row]);
      side.origins.push(`${origin?.file === undefined ? origin?.step : origin.label} ${origin?.position}`);
    }
  }
  return side;
}

/** How one table differs from an earlier one, as lines that a grid can page through. */
export class RowDifference {
  readonly changes: RowChanges;
  readonly #before: SampleTable;
  readonly #after: SampleTable;
  readonly #sources: Sources;
  readonly #lines: Line[] = [];

  constructor(before: SampleTable, after: SampleTable, sources: Sources, cuts: Preview["cuts"]) {
    this.#before = before;
    this.#after = after;
    this.#sources = sources;
    const earlierTypes = new Map(before.fields.map(({ name, type }) => [name, type]));
    const common = namesOf(after).filter((name) => earlierTypes.has(name));
    const markOf = ({ name, type }: GridField) =>
      earlierTypes.has(name) ? (earlierTypes.get(name) === type ? undefined : "changed") : "added";
    const fields = [
      ...after.fields.map((field): GridField => ({ ...withoutMark(field), mark: markOf(field) })),
      ...before.fields
        .filter(({ name }) => !common.includes(name))
        .map((field): GridField => ({ ...field, mark: "removed" })),
    ];
    const marked = (wanted: GridField["mark"]) => fields.filter(({ mark }) => mark === wanted).map(({ name }) => name);
    const columns = {
      added: marked("added"),
      removed: marked("removed"),
      retyped: marked("changed"),
      reordered: namesOf(before)
        .filter((name) => common.includes(name))
        .some((name, at) => name !== common[at]),
    };
    const sides = [before, after].map((table) => compared(table, common, sources));
    const { twins, key } = pairRows(sides[0], sides[1], common.length);
    const places = common.map((name) => namesOf(after).indexOf(name));
    const rows = this.#list(sides, twins, places, columns.added.length + columns.removed.length > 0);
    const firstColumn = this.#lines.find(({ differs }) => differs)?.differs![0] ?? fields.findIndex(({ mark }) => mark);
    this.changes = {
      firstColumn,
      fields,
      columns,
      rows,
      key: key ? common.slice(0, key) : undefined,
      lines: this.#lines.length,
      cuts,
    };
  }

  /** Where a column has come or gone, every row shows something new, so all are listed. */
  #list([before, after]: Compared[], twins: (number | undefined)[], places: number[], listsAll: boolean) {
    const rows = { added: 0, removed: 0, changed: 0, same: 0, reordered: false };
    const paired = new Set(twins);
    let next = 0;
    const removedUpTo = (end: number) => {
      for (; next < end; next++) {
        if (paired.has(next)) continue;
        this.#lines.push({ row: next, change: "removed" });
        rows.removed++;
      }
    };
    twins.forEach((twin, row) => {
      if (twin === undefined) {
        this.#lines.push({ row, change: "added" });
        rows.added++;
        return;
      }
      rows.reordered ||= twin < next;
      removedUpTo(twin);
      const differs = places.filter((_, at) => before.cells[twin][at] !== after.cells[row][at]);
      rows[differs.length > 0 ? "changed" : "same"]++;
      if (differs.length > 0)
        this.#lines.push({ row: twin, change: "before", differs }, { row, change: "after", differs });
      else if (listsAll) this.#lines.push({ row, twin });
    });
    removedUpTo(before.cells.length);
    return rows;
  }

  /** A line has no value in a column that its version lacks. */
  page(start: number, count: number, whole = false): GridRow[] {
    const rowOf = (table: SampleTable, row: number) => ({
      names: namesOf(table),
      ...table.page({}, row, 1, this.#sources, whole)[0],
    });
    return this.#lines.slice(start, start + count).map(({ row, twin, change, differs }) => {
      const parts = [rowOf(change === "before" || change === "removed" ? this.#before : this.#after, row)];
      if (twin !== undefined) parts.push(rowOf(this.#before, twin));
      const cut: number[] = [];
      const absent: number[] = [];
      const values = this.changes.fields.map(({ name }, at) => {
        const part = parts.find(({ names }) => names.includes(name));
        if (!part) absent.push(at);
        if (part?.cut?.includes(part.names.indexOf(name))) cut.push(at);
        return part ? part.values[part.names.indexOf(name)] : null;
      });
      return { values, cut, absent, source: parts[0].source, change, differs };
    });
  }
}
