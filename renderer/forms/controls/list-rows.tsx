import type { ReactNode } from "react";
import { useRef } from "react";
import type { ColumnSummary } from "../../../shared/api/design.ts";
import { valueAt } from "../../../shared/setting-paths.ts";
import { Icon } from "../../controls/basics/icon.tsx";
import { CellValue } from "../../controls/grid/cell-value.tsx";
import type { ControlProps, Form } from "../model/form-context.ts";
import { sampleOf, useForm } from "../model/form-context.ts";
import { asList, asSettings, isCode } from "../model/schema.ts";
import type { NoteColumn, RowDetails } from "./list-row.tsx";
import { ListRow } from "./list-row.tsx";
import type { ListColumn, ListShape } from "./list-shape.ts";
import { useListEditing } from "./use-list-editing.ts";
import "./list.css";

export interface ListRowsProps extends ControlProps {
  shape: ListShape;
  wide: boolean;
  /** The columns of the table that the rows map to. */
  columns?: ColumnSummary[];
  Details: RowDetails;
  /** More buttons beside Add. */
  children?: ReactNode;
}

function trackOf({ schema }: ListColumn, roomy: boolean): string {
  const longestWord = Math.max(...(schema.title ?? "").split(" ").map((word) => word.length));
  if (schema.type === "boolean") return `minmax(${roomy ? 80 : longestWord * 6.5 + 8}px, 0.5fr)`;
  return `minmax(${roomy ? 96 : 0}px, ${schema.control === "field" || schema.control === "new-field" || schema.labels ? 1.25 : 1}fr)`;
}

function noteColumn(form: Form, { shape, wide, columns }: ListRowsProps): NoteColumn | undefined {
  if (columns?.length) {
    const typeOf = (row: unknown) => {
      const { field, column = field } = asSettings(row);
      return columns.find(({ name }) => name === column)?.declared;
    };
    return { title: "Type", of: typeOf };
  }
  const named = shape.columns.find((column) => column.schema.control === "new-field");
  const fits = (wide || shape.columns.length < 3) && !shape.below.some((each) => isCode(each.schema));
  if (!named || !form.preview || !fits) return undefined;
  const firstValueOf = (row: unknown) => {
    const sample = sampleOf(form, valueAt(row, named.at) ?? asSettings(row).field);
    return <CellValue value={sample?.values[0]} type={sample?.field.type} />;
  };
  return { title: "Sample", of: firstValueOf };
}

export function ListRows(props: ListRowsProps) {
  const { schema, path, label, shape, wide, Details, children } = props;
  const rows = asList(props.value);
  const element = useRef<HTMLDivElement>(null);
  const editing = useListEditing(props, shape, element);
  const note = noteColumn(useForm(), props);
  const roomy = wide || schema.control === "rows";
  const tracks = shape.columns.map((column) => trackOf(column, roomy));
  if (note) tracks.push(`minmax(${roomy ? 96 : 0}px, 1.2fr)`);
  const style = { gridTemplateColumns: `${tracks.join(" ") || "1fr"} ${shape.details.length > 0 ? 40 : 20}px` };
  const shared = { path, label, shape, style, note, editing, Details };

  return (
    <>
      <div ref={element} className="list" data-roomy={roomy || undefined}>
        {rows.length > 0 && (shape.columns.length > 1 || note || schema.control === "rows") && (
          <div className="list-line list-head" style={style} aria-hidden>
            {shape.columns.map(({ schema: part }, at) => (
              <span key={at} title={part.description ?? part.title}>
                {part.title}
              </span>
            ))}
            {note && <span>{note.title}</span>}
          </div>
        )}
        {rows.slice(0, editing.limit).map((row, index) => (
          <ListRow key={index} row={row} index={index} {...shared} />
        ))}
        {rows.length === 0 && schema.placeholder && <p className="form-note">{schema.placeholder}</p>}
      </div>
      <div className="list-foot">
        <button
          type="button"
          aria-label={`Add to ${label}`}
          title="Any cell also takes rows that were copied in a spreadsheet"
          onClick={editing.add}
        >
          <Icon name="plus" size={13} /> Add
        </button>
        {children}
        {rows.length > editing.limit && (
          <button type="button" onClick={editing.showMore}>
            Show more ({(rows.length - editing.limit).toLocaleString("en")} hidden)
          </button>
        )}
      </div>
    </>
  );
}
