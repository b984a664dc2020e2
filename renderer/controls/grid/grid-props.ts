import type { MenuItem } from "../basics/menu.tsx";
import type { GridField, GridRow, RowView } from "../../../shared/api/preview.ts";
import type { ColumnProfile } from "../../../shared/api/profile.ts";
import type { FetchRows } from "./use-pages.ts";

/** What the menus of a grid offer. Columns are given by their positions. */
export interface GridMenus {
  /** `row` is the selected one, or else the first in view. */
  ofColumns(columns: number[], row: number): MenuItem[];
  /** `rows` has the whole values of the selected rows. It is missing if there are too many. */
  ofCells(columns: number[], rows: GridRow[] | undefined, row: number): MenuItem[];
}

export interface GridProps {
  label: string;
  fields: GridField[];
  rowCount: number;
  /** The rows are fetched again whenever this is another function. */
  fetchRows: FetchRows;
  /** Heads each row with its source, in place of its number. */
  showSource?: boolean;
  /** A column to bring into view. */
  revealColumn?: number;
  sort?: RowView["sort"];
  onSort?(sort: RowView["sort"]): void;
  profile?(column: number): Promise<ColumnProfile>;
  onOpenProfile?(column: number): void;
  onSelectRow?(index: number, row: GridRow): void;
  onSelectField?(field: GridField): void;
  menus?: GridMenus;
  /** Makes cells editable. Delete sets one to null. */
  onEdit?(row: number, column: number, text: string | null): void;
}
