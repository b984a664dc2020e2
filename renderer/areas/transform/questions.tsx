import type { ReactNode } from "react";
import type { GridAction, GridPlace } from "../../../shared/api/transform.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { ActionDialog } from "./action-dialog.tsx";
import { applyAction } from "./apply.ts";

// The actions that need some text. It is taken as typed, spaces included.

const SEPARATORS = [",", ";", "|", "@", "/", "-", "_", ":", " "];

export const namesOf = (fields: string[]) => (fields.length > 3 ? `${fields.length} columns` : fields.join(", "));

function Box({ label, name, value }: { label: string; name: string; value?: string }) {
  return (
    <label>
      {label}
      <input className="input" name={name} defaultValue={value} autoComplete="off" />
    </label>
  );
}

function askFor(
  place: GridPlace,
  [title, button]: [string, string],
  boxes: ReactNode,
  actionOf: (typed: (name: string) => string) => GridAction,
) {
  const act = (form: FormData) =>
    applyAction(
      place,
      actionOf((name) => (form.get(name) as string | null) ?? ""),
    );
  return showOverlay((close) => (
    <ActionDialog title={title} button={button} act={act} close={() => close()}>
      {boxes}
    </ActionDialog>
  ));
}

export const askRename = (place: GridPlace, field: string) =>
  askFor(place, [`Rename ${field}`, "Rename"], <Box label="New name" name="name" value={field} />, (typed) => {
    if (typed("name") === field) throw new Error("That is its name already");
    return { kind: "rename", field, name: typed("name").trim() };
  });

export const askReplace = (place: GridPlace, fields: string[], find?: string) =>
  askFor(
    place,
    [`Replace in ${namesOf(fields)}`, "Replace"],
    <>
      <Box label="Find" name="find" value={find} />
      <Box label="Replace with" name="by" />
      <label className="transform-tick">
        <input type="checkbox" name="whole" defaultChecked={find !== undefined} />
        Only whole values. Replacing one with nothing makes it null
      </label>
    </>,
    (typed) => ({ kind: "replace", fields, find: typed("find"), by: typed("by"), whole: typed("whole") !== "" }),
  );

export const askFill = (place: GridPlace, fields: string[]) =>
  askFor(place, [`Fill nulls in ${namesOf(fields)}`, "Fill"], <Box label="Value" name="value" />, (typed) => ({
    kind: "fill",
    fields,
    value: typed("value"),
  }));

/** It starts with the separator that the most of `values` have. */
export function askSplit(place: GridPlace, field: string, values: string[]) {
  const having = (separator: string) => values.filter((value) => value.includes(separator)).length;
  const sign = SEPARATORS.reduce((best, next) => (having(next) > having(best) ? next : best));
  const usual = having(sign) > 0 && having(`${sign} `) === having(sign) ? `${sign} ` : sign;
  return askFor(
    place,
    [`Split ${field}`, "Split"],
    <>
      <Box label={usual === " " ? "Split at (a space is filled in)" : "Split at"} name="separator" value={usual} />
      <p className="muted">It makes as many columns as these rows need. Any further parts stay in the last one.</p>
    </>,
    (typed) => ({ kind: "split", field, separator: typed("separator") }),
  );
}
