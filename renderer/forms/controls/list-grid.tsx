import { useState } from "react";
import { valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import { takesNames } from "../../../shared/settings.ts";
import { useColumns } from "../../state/design/catalog.ts";
import { Button, IconButton } from "../../controls/basics/button.tsx";
import { Dialog } from "../../controls/basics/dialog.tsx";
import { toast } from "../../controls/basics/toast.tsx";
import type { ControlProps } from "../model/form-context.ts";
import { asText, incomingFields, problemsAt, useForm } from "../model/form-context.ts";
import { Labelled, ProblemList } from "./form-parts.tsx";
import { asList, propertiesOf } from "../model/schema.ts";
import type { ListRowsProps } from "./list-rows.tsx";
import { ListRows } from "./list-rows.tsx";
import { columnsNamedElsewhere, listShape, loose, matchByName } from "./list-shape.ts";
import { TickTablesButton } from "./tick-tables.tsx";

/** A list of settings as a grid, with its heading and buttons. */
export function ListGrid(props: ControlProps & Pick<ListRowsProps, "Details">) {
  const form = useForm();
  const { schema, path, label } = props;
  const [enlarged, setEnlarged] = useState(false);
  const rows = asList(props.value);
  // Decided once, so that no control moves while it is typed in.
  const [unmasked] = useState(!rows.some((row) => valueAt(row, ["mask"])));
  const makesFields = Object.values(schema.items?.properties ?? {})[0]?.control === "new-field";
  const shape = listShape(schema, form.root, false, unmasked && makesFields);
  const mapping = schema.control === "column-mapping";
  const columns = useColumns(mapping ? asText(form.root.connection) : "", asText(form.root.table));

  const picker = shape.columns.slice(0, 1).find((column) => column.schema.control === "field");
  const fields = incomingFields(form, picker?.schema ?? {});
  const unlisted = picker ? fields.filter(({ name }) => !rows.some((row) => valueAt(row, picker.at) === name)) : [];
  const addAll = () =>
    form.set(path, [...rows, ...unlisted.map(({ name }) => withValueAt(shape.blank(), picker!.at, name))]);
  function match() {
    if (columns.error) return toast(columns.error, "error");
    const names = (columns.answer?.length ? columns.answer : fields).map(({ name }) => name);
    const taken = schema.exclusive ? columnsNamedElsewhere(form.schema, form.root, path) : [];
    const isFree = (name: string) => !taken.some((other) => loose(other) === loose(name));
    const matched = matchByName(rows, fields, names.filter(isFree));
    const left = fields
      .filter(({ name }) => isFree(name))
      .filter(({ name }) => !matched.some((row) => valueAt(row, ["field"]) === name));
    form.set(path, matched);
    if (left.length > 0) toast(`No column matches ${left.map(({ name }) => name).join(", ")}`);
  }

  // A list that must be filled, or that is all there is to set, offers its first row.
  const isAlone = propertiesOf(form.schema).every(({ key, schema: part }) => key === path.join() || part.advanced);
  const isNeeded = "minItems" in schema || (form.step && (props.required || (isAlone && !schema.placeholder)));
  const grid = (wide: boolean) => (
    <ListRows
      {...props}
      value={rows.length === 0 && isNeeded ? [shape.blank()] : rows}
      shape={wide ? listShape(schema, form.root, true) : shape}
      wide={wide}
      columns={mapping ? columns.answer : undefined}
    >
      {!mapping && unlisted.length > 1 && (
        <button type="button" aria-label={`Add all fields to ${label}`} onClick={addAll}>
          Add all fields
        </button>
      )}
    </ListRows>
  );
  return (
    <section className="form-block" aria-label={label} data-setting={path.join(".")}>
      <Labelled schema={schema} path={path}>
        {mapping && (
          <Button icon="wand-sparkles" disabled={fields.length === 0 || columns.pending} onClick={match}>
            Match by name
          </Button>
        )}
        {rows.length === 0 && path.join() === "keys" && takesNames(schema) && (
          <IconButton icon="braces" label="Take this list from a parameter" onClick={() => form.set(path, "${KEYS}")} />
        )}
        {schema.ticksTablesOf && (
          <TickTablesButton
            connection={asText(form.root[schema.ticksTablesOf])}
            rows={rows}
            onChange={(ticked) => form.set(path, ticked)}
          />
        )}
        {rows.length > 0 && shape.pasted.length > 2 && (
          <IconButton icon="maximize-2" label={`Enlarge ${label}`} onClick={() => setEnlarged(true)} />
        )}
      </Labelled>
      {!enlarged && grid(false)}
      <ProblemList problems={problemsAt(form, path)} missing="Needs at least one" />
      {enlarged && (
        <Dialog title={label} width={1180} onClose={() => setEnlarged(false)}>
          <div className="form">{grid(true)}</div>
        </Dialog>
      )}
    </section>
  );
}
