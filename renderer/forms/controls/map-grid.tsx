import { useState } from "react";
import type { Settings } from "../../../shared/flow.ts";
import { startsWith, valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import type { ControlProps, Form } from "../model/form-context.ts";
import { asText, FormContext, useForm } from "../model/form-context.ts";
import { ProblemList } from "./form-parts.tsx";
import { asList, asSettings, simplified } from "../model/schema.ts";
import { ListGrid } from "./list-grid.tsx";
import type { ListRowsProps } from "./list-rows.tsx";

/** A map with free keys, edited as a list. Rows with no name, or with one that is taken, wait here until they have one. */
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
      const named = next.filter(
        (row, index) => row.name && next.findIndex((other) => other.name === row.name) === index,
      );
      const map = Object.fromEntries(
        named.map(({ name: key, ...rest }) => [key, entry.properties ? rest : (rest.value ?? "")]),
      );
      setEdited({ rows: next, stored: JSON.stringify(map) });
      if (JSON.stringify(map) !== stored) form.set(path, map, typed);
    },
  };
  const repeated = rows.find((row, index) => row.name && rows.findIndex((other) => other.name === row.name) < index);
  return (
    <FormContext value={inner}>
      <ListGrid {...props} schema={{ ...schema, type: "array", items: { type: "object", properties } }} value={rows} />
      {repeated && (
        <ProblemList
          problems={[
            { severity: "error", message: `${asText(repeated.name)} is listed twice, and only the first counts` },
          ]}
        />
      )}
    </FormContext>
  );
}
