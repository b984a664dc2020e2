import { useState } from "react";
import type { Settings } from "../../../shared/flow.ts";
import type { NamePairs } from "../../../shared/renames.ts";
import { startsWith, valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import type { ControlProps, Form } from "../model/form-context.ts";
import { asText, FormContext, useForm } from "../model/form-context.ts";
import { ProblemList } from "./form-parts.tsx";
import { asList, asSettings, simplified } from "../model/schema.ts";
import { ListGrid } from "./list-grid.tsx";
import type { ListRowsProps } from "./list-rows.tsx";
import { useUnapplied } from "../../state/flows/unapplied.ts";

/**
 * A map with free keys, edited as a list. Rows with no name, or with one that is taken, wait here until they have one.
 * Where other things follow the keys, a row stays in the map under its `storedName` until its renaming is made.
 */
export function MapGrid(props: ControlProps & Pick<ListRowsProps, "Details">) {
  const form = useForm();
  const { schema, path } = props;
  const entry = simplified(typeof schema.additionalProperties === "object" ? schema.additionalProperties : {});
  const stored = JSON.stringify(props.value ?? {});
  const [edited, setEdited] = useState<{ rows: Settings[]; stored: string }>();
  const rows =
    edited?.stored === stored
      ? edited.rows
      : Object.entries(asSettings(props.value)).map(([name, value]) => ({
          name,
          storedName: form.renameKeys && name,
          ...(entry.properties ? asSettings(value) : { value }),
        }));

  const name: SettingSchema = { type: "string", title: "Name", control: "new-field", verbatim: true };
  const properties = { name, ...(entry.properties ?? { value: { title: "Value", ...entry } }) };
  const root = withValueAt(form.root, path, rows);
  const inner: Form = {
    ...form,
    root,
    rename: undefined,
    preview: undefined,
    problems: form.problems?.map((problem) => {
      const row = rows.findIndex((each) => each.name === problem.setting?.[path.length]);
      return row < 0 || !startsWith(problem.setting ?? [], path) ? problem : { ...problem, setting: [...path, row] };
    }),
    set(at, value, typed) {
      const next = asList(valueAt(withValueAt(root, at, value), path)).map(asSettings);
      const keyOf = (row: Settings) => asText(row.storedName ?? row.name);
      const named = next.filter(
        (row, index) =>
          row.storedName ||
          (row.name && !next.some((other, at) => keyOf(other) === row.name && (other.storedName || at < index))),
      );
      const map = Object.fromEntries(
        named.map((row) => {
          const { name: _, storedName: __, ...rest } = row;
          return [keyOf(row), entry.properties ? rest : (rest.value ?? "")];
        }),
      );
      const kept = next.map((row) =>
        form.renameKeys && named.includes(row) ? { ...row, storedName: keyOf(row) } : row,
      );
      setEdited({ rows: kept, stored: JSON.stringify(map) });
      if (JSON.stringify(map) !== stored) form.set(path, map, typed);
      const names = renamedKeys(kept);
      if (names.length > 0 && JSON.stringify(names) !== JSON.stringify(renamedKeys(rows)))
        void form.renameKeys!(names).then(() => setEdited(undefined));
    },
  };
  const isNameless = (row: Settings) => !row.name && Object.values(row).some(Boolean);
  const message = troubleWith(rows) ?? (rows.some(isNameless) ? "A row needs a name" : undefined);
  useUnapplied(message && `${props.label}: ${message}`);
  return (
    <FormContext value={inner}>
      <ListGrid {...props} schema={{ ...schema, type: "array", items: { type: "object", properties } }} value={rows} />
      {message && <ProblemList problems={[{ severity: "error", message }]} />}
    </FormContext>
  );
}

/** What keeps the rows from being the map as they stand. */
function troubleWith(rows: Settings[]): string | undefined {
  const isRepeated = ({ name }: Settings) => name && rows.filter((other) => other.name === name).length > 1;
  const waiting = rows.find((row) => row.storedName && row.name !== row.storedName && (!row.name || isRepeated(row)));
  if (waiting) return `${asText(waiting.storedName)} keeps its name until it has one that is free`;
  const repeated = rows.find(isRepeated);
  return repeated && `${asText(repeated.name)} is listed twice`;
}

/** None while a name is missing or repeated, so that two may be swapped. */
const renamedKeys = (rows: Settings[]): NamePairs =>
  troubleWith(rows)
    ? []
    : rows
        .filter(({ name, storedName }) => storedName && name !== storedName)
        .map(({ name, storedName }) => [asText(storedName), asText(name)]);
