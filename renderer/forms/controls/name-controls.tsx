import { useRef } from "react";
import { settingsSameAs, startsWith, valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import { shortTypes } from "../../controls/grid/cell-text.ts";
import { useActiveDocument } from "../../state/flows/store.ts";
import type { ControlProps } from "../model/form-context.ts";
import { asText, incomingFields, sampleOf, textBeside, useForm } from "../model/form-context.ts";
import { storedText, TextSetting } from "./text-setting.tsx";

/** What an empty setting means, where the step does not say. */
const whenEmpty = ({ schema, required, compact }: ControlProps) =>
  schema.placeholder || schema.default || required || compact ? {} : { placeholder: "No field" };

export function FieldControl(control: ControlProps) {
  const form = useForm();
  const fields = incomingFields(form, control.schema);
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

/** While it is empty, the field keeps the name of the `field` beside it. */
export function NewFieldControl(control: ControlProps) {
  const form = useForm();
  const { path, schema } = control;
  const fallback = asText(schema.default) || (control.required ? "" : textBeside(form, path, "field"));
  const typed = useRef<string>(undefined);
  function change(text: string) {
    const value = storedText(text, control);
    const [from, to] = [asText(control.value) || fallback, value ?? fallback];
    const isFresh = typed.current === from;
    typed.current = to;
    if (!form.rename || !from || !to || from === to) return form.set(path, value);
    // A name that is at fault, or was just typed and gives no rows, is being corrected: what follows it goes on following.
    const isFaulty = form.problems?.some(({ setting }) => setting && startsWith(setting, path.slice(0, -1)));
    const works = sampleOf(form, from)?.values.length || !(isFresh || isFaulty);
    const kept = works ? settingsSameAs(form.schema, form.root, path) : [];
    const changed = kept.reduce((root, at) => withValueAt(root, at, from), withValueAt(form.root, path, value));
    form.rename({ path: path.slice(0, -1), value: valueAt(changed, path.slice(0, -1)), from, to });
  }
  return <TextSetting control={control} whenDone onChange={change} {...whenEmpty(control)} />;
}

export function StepControl(control: ControlProps) {
  const { step } = useForm();
  const others = useActiveDocument()?.flow.steps.filter(({ name }) => name !== step?.name) ?? [];
  return <TextSetting control={control} suggestions={others.map(({ name }) => ({ value: name }))} />;
}
