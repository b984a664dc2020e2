import { useRef, useState } from "react";
import { MAIN } from "../../../shared/flow.ts";
import { shortTypes } from "../../controls/grid/cell-text.ts";
import { useActiveDocument } from "../../state/flows/store.ts";
import type { ControlProps } from "../model/form-context.ts";
import { asText, incomingFields, problemsAt, sampleOf, useForm } from "../model/form-context.ts";
import { storedText, TextSetting } from "./text-setting.tsx";
import { valueAt } from "../../../shared/setting-paths.ts";

/** What an empty setting means, where the step does not say. */
const whenEmpty = ({ schema, required, compact }: ControlProps) =>
  schema.placeholder || schema.default || required || compact ? {} : { placeholder: "No field" };

export function FieldControl(control: ControlProps) {
  const form = useForm();
  const { port, portIn } = control.schema;
  const named = portIn && asText(valueAt(form.root, [...control.path.slice(0, -1), portIn]));
  const fields = incomingFields(form, { port: named || port });
  const suggestions = fields.map(({ name, type }) => ({ value: name, detail: shortTypes[type] }));
  const note = fields.length === 0 ? "Fields are offered here once a hop brings them" : undefined;
  return (
    <TextSetting
      control={control}
      suggestions={suggestions}
      note={note}
      onlyOffered
      opensWhenEmpty={control.required}
      {...whenEmpty(control)}
    />
  );
}

/** While the name is at fault the step gives no fields, so those that it last gave are offered. */
export function OutputFieldControl(control: ControlProps) {
  const given = useForm().step?.outputFields[MAIN];
  const [fields, setFields] = useState(given);
  if (given && given !== fields) setFields(given);
  const suggestions = fields?.map(({ name, type }) => ({ value: name, detail: shortTypes[type] }));
  return <TextSetting control={control} suggestions={suggestions} {...whenEmpty(control)} />;
}

/** A new name is shown at once, and is the field's when its uses have followed. */
export function NewFieldControl(control: ControlProps) {
  const form = useForm();
  const { path } = control;
  const [asked, setAsked] = useState<string>();
  /** The name, if it was typed here and no rows have shown it to be right. */
  const untried = useRef<string>(undefined);
  const wasMistake = useRef(false);
  function change(text: string) {
    const name = storedText(text, control);
    if (!form.rename) return form.set(path, name);
    const from = asText(control.value);
    // A name that is at fault, or was just typed and gives no rows, is a mistake. That is remembered while it is cleared.
    const isFaulty = [path, path.slice(0, -1)].some((place) => problemsAt(form, place).length > 0);
    if (from) wasMistake.current = !sampleOf(form, from)?.values.length && (isFaulty || untried.current === from);
    const corrects = wasMistake.current;
    untried.current = corrects || !from ? text : undefined;
    setAsked(text);
    void form
      .rename([{ path, name, corrects }])
      .then(() => setAsked((latest) => (latest === text ? undefined : latest)));
  }
  const shown = { ...control, value: asked ?? control.value };
  return <TextSetting control={shown} whenDone onChange={change} {...whenEmpty(control)} />;
}

export function StepControl(control: ControlProps) {
  const { step } = useForm();
  const others = useActiveDocument()?.flow.steps.filter(({ name }) => name !== step?.name) ?? [];
  return <TextSetting control={control} suggestions={others.map(({ name }) => ({ value: name }))} />;
}
