import type { GridRow, PreviewTable } from "../../../shared/api/preview.ts";
import type { GridAction, GridPlace } from "../../../shared/api/transform.ts";
import type { FieldType, JsonValue } from "../../../shared/fields.ts";
import { fieldTypes, isNumeric, isTemporal } from "../../../shared/fields.ts";
import type { MenuItem } from "../../controls/basics/index.ts";
import { valueText } from "../../controls/grid/cell-text.ts";
import type { GridMenus } from "../../controls/grid/grid-props.ts";
import type { FetchRows } from "../../controls/grid/use-pages.ts";
import { usePreview } from "../../state/design/preview.ts";
import { applyAction } from "./apply.ts";
import { askExamples } from "./by-example.tsx";
import { askFill, askRename, askReplace, askSplit } from "./questions.tsx";
import { retype } from "./retype.tsx";

const EXAMPLE_ROWS = 30;
const LABEL_CHARACTERS = 24;

interface Rows {
  place: GridPlace;
  table: PreviewTable;
  fetchRows: FetchRows;
  rowCount: number;
}

const section = (name: string, items: (MenuItem | false)[]) =>
  items.flatMap((item) => (item ? { ...item, section: name } : []));

/** Conversions that people do not mean, such as of a date to a number, are left to Select fields. */
function converts(from: FieldType, to: FieldType): boolean {
  const isCountable = (type: FieldType) => isNumeric(type) || type === "boolean";
  if (from === "text" || to === "text") return to !== "binary";
  return (isCountable(from) && isCountable(to)) || (isTemporal(from) && isTemporal(to));
}

function columnItems({ place, table, fetchRows, rowCount }: Rows, columns: number[], row: number): MenuItem[] {
  const types = columns.map((column) => table.fields[column].type);
  const fields = columns.map((column) => table.fields[column].name);
  const [field] = fields;
  const isOne = fields.length === 1;
  const texts = fields.filter((_, at) => types[at] === "text");
  const isText = texts.length > 0;
  const item = (label: string, action: GridAction, icon?: string) => ({
    label,
    icon,
    run: () => applyAction(place, action),
  });
  const retypes = fieldTypes
    .filter((type) => types.some((own) => own !== type) && types.every((own) => own === type || converts(own, type)))
    .map((type) => ({
      label: type,
      run: () =>
        retype(
          place,
          fields.filter((_, at) => types[at] !== type),
          type,
        ),
    }));
  const firstValues = table.firstRows.map(({ values }) => String(values[columns[0]] ?? ""));
  async function byExample() {
    const start = Math.max(0, Math.min(row, rowCount - EXAMPLE_ROWS));
    const rows = await fetchRows(start, Math.min(EXAMPLE_ROWS, rowCount), true);
    await askExamples({ place, fields: table.fields, columns, rows });
  }
  return [
    ...section("column", [
      isOne && { label: "Rename…", icon: "pencil", run: () => askRename(place, field) },
      retypes.length > 0 && { label: "Change type", icon: "shapes", items: retypes },
      item(isOne ? "Remove" : `Remove ${fields.length} columns`, { kind: "remove", fields }, "trash-2"),
    ]),
    ...section("values", [
      isText && item("Trim", { kind: "trim", fields: texts }, "scissors"),
      isText && {
        label: "Change case",
        icon: "case-sensitive",
        items: [
          item("UPPER CASE", { kind: "upper", fields: texts }),
          item("lower case", { kind: "lower", fields: texts }),
          item("Each Word", { kind: "proper", fields: texts }),
        ],
      },
      isText && { label: "Replace…", icon: "replace", run: () => askReplace(place, texts) },
      isOne && isText && { label: "Split…", icon: "split", run: () => askSplit(place, field, firstValues) },
      { label: "Fill nulls…", icon: "paint-bucket", run: () => askFill(place, fields) },
      { label: "Add a column from examples…", icon: "wand-sparkles", disabled: rowCount === 0, run: byExample },
    ]),
    ...section("rows", [
      item("Sort ascending", { kind: "sort", fields, descending: false }, "arrow-down-a-z"),
      item("Sort descending", { kind: "sort", fields, descending: true }, "arrow-down-z-a"),
      {
        label: "Rank",
        icon: "list-ordered",
        items: [
          item("Largest first", { kind: "rank", fields, descending: true }),
          item("Smallest first", { kind: "rank", fields, descending: false }),
        ],
      },
      item("Group and count", { kind: "group", fields }, "sigma"),
      {
        label: "Remove duplicates",
        icon: "copy-minus",
        items: [
          item(isOne ? "By this column" : "By these columns", { kind: "unique", fields }),
          item("By whole rows", { kind: "unique", fields: [] }),
        ],
      },
    ]),
  ];
}

function shortText(value: JsonValue, type: FieldType): string {
  if (value === null) return "null";
  const text = valueText(value, type);
  const short = text.length > LABEL_CHARACTERS ? `${text.slice(0, LABEL_CHARACTERS).toWellFormed()}…` : text;
  return type === "text" ? `"${short}"` : short;
}

function cellItems({ place, table }: Rows, columns: number[], selected: GridRow[] | undefined): MenuItem[] {
  if (!selected) return [{ label: "Select fewer rows to keep or drop those like them", disabled: true }];
  const fields = columns.map((column) => table.fields[column].name);
  const rows = selected.map(({ values }) => columns.map((column) => values[column]));
  const { name: field, type } = table.fields[columns[0]];
  const [[value]] = rows;
  const isOne = rows.length * fields.length === 1;
  const like = isOne ? `with ${shortText(value, type)}` : "like these";
  const isOrdered = isOne && value !== null && (isNumeric(type) || isTemporal(type));
  const item = (label: string, icon: string, action: GridAction) => ({
    label,
    icon,
    run: () => applyAction(place, action),
  });
  return section("rows", [
    item(`Keep rows ${like}`, "funnel", { kind: "keep", fields, rows }),
    item(`Drop rows ${like}`, "funnel-x", { kind: "drop", fields, rows }),
    isOrdered && item("Keep rows from this value on", "chevron-last", { kind: "at-least", field, value }),
    isOrdered && item("Keep rows up to this value", "chevron-first", { kind: "at-most", field, value }),
    isOne &&
      type === "text" &&
      typeof value === "string" &&
      !/[\r\n]/.test(value) && {
        label: "Replace this value…",
        icon: "replace",
        run: () => askReplace(place, [field], value),
      },
  ]);
}

/** The menus of a preview's grid. They act only on the rows that the step gives now. */
export function transformMenus(step: string, table: PreviewTable, fetchRows: FetchRows, rowCount: number): GridMenus {
  function withRows(items: (rows: Rows) => MenuItem[]): MenuItem[] {
    const { subject, failure } = usePreview.getState();
    if (failure) return [{ label: "The step must give rows before they can be changed", disabled: true }];
    return items({ place: { step, port: table.port, hop: subject?.hop, table: table.id }, table, fetchRows, rowCount });
  }
  return {
    ofColumns: (columns, row) => withRows((rows) => columnItems(rows, columns, row)),
    ofCells: (columns, selected, row) =>
      withRows((rows) => [
        ...cellItems(rows, columns, selected),
        { label: columns.length > 1 ? "Columns" : "Column", icon: "columns-3", items: columnItems(rows, columns, row) },
      ]),
  };
}
