import type { ComponentType, CSSProperties, ReactNode } from "react";
import { startsWith, valueAt } from "../../../shared/setting-paths.ts";
import type { SettingPath, SettingSchema } from "../../../shared/settings.ts";
import { IconButton } from "../../controls/basics/button.tsx";
import { asText, problemsAt, useForm } from "../model/form-context.ts";
import type { Property } from "../model/schema.ts";
import { applies, asSettings, isCode, isSet } from "../model/schema.ts";
import { Control } from "./control.tsx";
import { ProblemList } from "./form-parts.tsx";
import type { ListShape } from "./list-shape.ts";
import type { ListEditing } from "./use-list-editing.ts";

/** Shows some of a row's settings as a form. */
export type RowDetails = ComponentType<{
  schema: SettingSchema;
  path: SettingPath;
  value: unknown;
  only: Property[];
  prefix: string;
}>;

/** A last column that is only read: a sample of the field's values, or the type of the table's column. */
export interface NoteColumn {
  title: string;
  of(row: unknown): ReactNode;
}

interface ListRowProps {
  /** The list's path and label. */
  path: SettingPath;
  label: string;
  row: unknown;
  index: number;
  shape: ListShape;
  style: CSSProperties;
  note?: NoteColumn;
  editing: ListEditing;
  Details: RowDetails;
}

export function ListRow({ path, label, row, index, shape, style, note, editing, Details }: ListRowProps) {
  const form = useForm();
  const here = [...path, index];
  const prefix = `${label} ${index + 1}: `;
  const values = asSettings(row);
  const inside = (properties: Property[]) => (setting: SettingPath) =>
    properties.some(({ key }) => setting[here.length] === key);
  const problems = (form.problems ?? []).filter(({ setting }) => setting && startsWith(setting, here));
  const isOpen = editing.opened === index || problems.some(({ setting }) => inside(shape.details)(setting!));
  const under = [...shape.below, ...(isOpen ? shape.details : [])].filter((each) => applies(each, shape.item, values));
  return (
    <div data-row={index} data-setting={here.join(".")} className="list-item">
      <div className="list-line" style={style}>
        {shape.columns.map((column, at) => (
          <div
            key={at}
            data-column={at}
            data-invalid={problemsAt(form, [...here, ...column.at])[0]?.severity}
            title={column.schema.labels?.[asText(valueAt(row, column.at))] ?? asText(valueAt(row, column.at))}
            onPaste={(event) => editing.onPaste(event, [index, at])}
            onKeyDown={(event) => editing.onKeyDown(event, [index, at])}
          >
            {applies({ ...column, key: "" }, shape.item, values) && (
              <Control
                {...column}
                path={[...here, ...column.at]}
                label={column.at.length > 0 ? `${prefix}${column.schema.title}` : `${label} ${index + 1}`}
                value={valueAt(row, column.at) ?? column.schema.default}
                compact
              />
            )}
          </div>
        ))}
        {(note || shape.columns.length === 0) && <samp>{note?.of(row)}</samp>}
        <span className="list-buttons">
          {shape.details.length > 0 && (
            <IconButton
              icon="sliders-horizontal"
              label={`${prefix}More`}
              aria-expanded={isOpen}
              data-set={shape.details.some(({ key, schema: part }) => isSet(values[key], part)) || undefined}
              onClick={() => editing.setOpened(isOpen ? undefined : index)}
            />
          )}
          <IconButton icon="x" label={`${prefix}Remove`} onClick={() => editing.remove(index)} />
        </span>
      </div>
      {under.length > 0 && (
        <div
          className="list-details"
          data-single={under.length === 1 && !isOpen && isCode(under[0].schema) && under[0].required ? true : undefined}
        >
          <Details schema={shape.item} path={here} value={row} only={under} prefix={prefix} />
        </div>
      )}
      <ProblemList problems={problems.filter(({ setting }) => !inside(under)(setting!))} />
    </div>
  );
}
