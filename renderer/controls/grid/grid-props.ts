import type { ColumnProfile, GridField, GridRow, RowView } from "../../../shared/api/preview.ts";
import type { FetchRows } from "./use-pages.ts";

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
  onSelectRow?(index: number, row: GridRow): void;
  onSelectField?(field: GridField): void;
  /** Makes cells editable. Delete sets one to null. */
  onEdit?(row: number, column: number, text: string | null): void;
}
