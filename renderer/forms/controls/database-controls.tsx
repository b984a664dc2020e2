import { useState } from "react";
import { valueAt } from "../../../shared/setting-paths.ts";
import { isTablePattern } from "../../../shared/table-patterns.ts";
import { useColumns, useRecordPaths, useTables } from "../../state/design/catalog.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { IconButton } from "../../controls/basics/button.tsx";
import type { ControlProps } from "../model/form-context.ts";
import { asText, useForm } from "../model/form-context.ts";
import { asList, asSettings } from "../model/schema.ts";
import { openDialog } from "../../state/window/open-dialog.ts";
import { TextSetting } from "./text-setting.tsx";
import { useConnectionType } from "../../state/project/connection-types.ts";

export function ConnectionControl(control: ControlProps) {
  const form = useForm();
  const typeOf = useConnectionType();
  const connections = useAnalysis()?.connections ?? {};
  const name = asText(control.value);
  const exists = Object.hasOwn(connections, name);
  const { family = "database" } = control.schema;
  const suggestions = Object.entries(connections)
    .filter(([, { type }]) => family === "any" || (typeOf(type)?.family ?? family) === family)
    .map(([value, { type }]) => ({ value, detail: typeOf(type)?.label }));
  const edit = () =>
    openDialog({
      kind: "connection",
      name,
      family,
      onSaved: (saved) => saved !== name && form.set(control.path, saved),
    });
  return (
    <TextSetting
      control={control}
      suggestions={suggestions}
      note={suggestions.length === 0 ? "There are no connections yet. Add one with +" : undefined}
    >
      {exists && !control.compact && <small>{typeOf(connections[name].type)?.label}</small>}
      <IconButton icon={exists ? "pencil" : "plus"} label={exists ? `Edit ${name}` : "New connection"} onClick={edit} />
    </TextSetting>
  );
}

export function TableControl(control: ControlProps) {
  const connection = asText(useForm().root[control.schema.connectionIn ?? "connection"]);
  const [wanted, setWanted] = useState(false);
  const { answer = [], note } = useTables(wanted ? connection : "");
  const table = asText(control.value);
  return (
    <TextSetting
      control={control}
      suggestions={answer.map(({ reference, view }) => ({ value: reference, detail: view && "view" }))}
      note={connection ? note : "Choose a connection first"}
      onOpen={() => setWanted(true)}
    >
      {connection && !control.compact && (
        <IconButton
          icon="table-2"
          label="Explore the database"
          onClick={() => openDialog({ kind: "explorer", connection, table })}
        />
      )}
    </TextSetting>
  );
}

export function ColumnControl(control: ControlProps) {
  const { root } = useForm();
  const { connectionIn = "connection", tableIn } = control.schema;
  const table = asText(tableIn ? valueAt(root, [...control.path.slice(0, -1), tableIn]) : root.table);
  // Where each row has a table of its own, it is asked for only when that row's list is opened.
  const [wanted, setWanted] = useState(!tableIn);
  const { answer = [], note } = useColumns(asText(root[connectionIn]), wanted && !isTablePattern(table) ? table : "");
  const suggestions = answer.map(({ name, declared }) => ({ value: name, detail: declared }));
  return <TextSetting control={control} suggestions={suggestions} note={note} onOpen={() => setWanted(true)} />;
}

/** Offers the paths of each child that the list has, and of one more. */
export function RecordPathControl(control: ControlProps) {
  const { root } = useForm();
  const { answer = [], note } = useRecordPaths(asText(root.connection), asText(root.table));
  const used = asList(root[control.path[0]]).map((row) => asText(asSettings(row).path));
  const suggestions = answer.flatMap(({ path, detail }) => {
    const [start] = path.split("[0]");
    const taken = used
      .filter((each) => each.startsWith(`${start}[`))
      .map((each) => parseInt(each.slice(start.length + 1)) || 0);
    const indexes = [...new Set([0, ...taken, ...taken.map((index) => index + 1)])].sort((a, b) => a - b);
    return indexes.map((index) => ({ value: path.replace("[0]", `[${index}]`), detail }));
  });
  return (
    <TextSetting control={control} suggestions={suggestions} note={root.table ? note : "Choose the table first"} />
  );
}
