import { useState } from "react";
import { Segmented, Select } from "../../controls/basics/select.tsx";
import type { ControlProps } from "../model/form-context.ts";
import { asText, problemsAt, useForm } from "../model/form-context.ts";
import { Explanation, ProblemList } from "./form-parts.tsx";
import { isThreeWay } from "../model/schema.ts";
import { storedText, TextSetting, VariableNotes } from "./text-setting.tsx";
import { numberFault, storedNumber } from "../model/numbers.ts";

const MOST_SEGMENTED_CHARACTERS = 36;

export function FlagControl(control: ControlProps) {
  const form = useForm();
  const { schema, path, label, value, compact } = control;
  if (typeof value === "string") return <TextSetting control={control} placeholder={schema.title} />;
  if (isThreeWay(schema)) {
    const options = [
      { value: "", label: schema.placeholder! },
      { value: "true", label: "Yes" },
      { value: "false", label: "No" },
    ];
    const choose = (chosen: string) => form.set(path, chosen === "" ? undefined : chosen === "true");
    return <Select label={label} value={asText(value)} options={options} onChange={choose} />;
  }
  return (
    <label className="flag">
      <input
        type="checkbox"
        aria-label={label}
        aria-description={schema.description}
        checked={value === true}
        onChange={({ target }) => form.set(path, target.checked)}
      />
      {!compact && schema.title}
      {!compact && <Explanation text={schema.description} />}
    </label>
  );
}

export function ChoiceControl({ schema, path, label, value, required, compact }: ControlProps) {
  const form = useForm();
  const choices = schema.enum ?? [];
  const options = choices.map((key) => ({ value: String(key), label: schema.labels?.[key] ?? String(key) }));
  const current = asText(value);
  const choose = (key: string) =>
    form.set(
      path,
      choices.find((each) => String(each) === key),
    );
  const isKnown = options.some((option) => option.value === current);
  const mayBeEmpty = !required && schema.default === undefined;
  const width = options.map((option) => option.label).join("").length;
  if (
    isKnown &&
    !mayBeEmpty &&
    !compact &&
    !schema.inline &&
    options.length <= 4 &&
    width <= MOST_SEGMENTED_CHARACTERS
  ) {
    return <Segmented label={label} value={current} options={options} onChange={choose} />;
  }
  const unset = { value: "", label: schema.placeholder ?? (compact ? "" : "Default") };
  return (
    <Select
      label={label}
      aria-description={schema.description}
      placeholder={schema.placeholder ?? "Choose…"}
      value={current}
      options={mayBeEmpty ? [unset, ...options] : options}
      onChange={choose}
    />
  );
}

/** Text that is no number is stored as it is, so that the setting is a problem until it is corrected. */
export function NumberControl(control: ControlProps) {
  const form = useForm();
  const { schema, path, value, compact } = control;
  // `1.` and `1.50` stay as they are while they are typed.
  const [typing, setTyping] = useState<{ text: string; stands: unknown }>();
  const fault = typeof value === "string" ? numberFault(value, schema, form.literal) : undefined;
  function change(text: string) {
    const stored = storedNumber(text, schema);
    setTyping({ text, stands: stored ?? schema.default });
    form.set(path, stored, true);
  }
  const isUntold = fault && !compact && problemsAt(form, path).length === 0;
  return (
    <div className="contents" onBlur={() => setTyping(undefined)}>
      <TextSetting
        control={control}
        value={typing && typing.stands === value ? typing.text : asText(value)}
        onChange={change}
        variables={!form.literal}
        placeholder={schema.placeholder ?? asText(schema.default)}
        {...(fault && { invalid: true })}
      />
      {isUntold && <ProblemList problems={[{ severity: "error", message: fault }]} />}
    </div>
  );
}

export function LongTextControl(control: ControlProps) {
  const form = useForm();
  const { schema, path, label, value } = control;
  return (
    <>
      <textarea
        className="input"
        aria-label={label}
        aria-description={schema.description}
        placeholder={schema.placeholder}
        value={asText(value)}
        onChange={({ target }) => form.set(path, storedText(target.value, control), true)}
      />
      {!schema.verbatim && <VariableNotes text={asText(value)} />}
    </>
  );
}

/** Only a variable is ever applied, so a password that is typed here by mistake reaches no file. */
export function PasswordControl(control: ControlProps) {
  const form = useForm();
  const [refused, setRefused] = useState(false);
  const message = "A password is never saved in a file. Give a variable that holds it, as in ${API_PASSWORD}";
  function change(text: string) {
    const allowed = /^(\$\{[^{}]+\})?$/.test(text);
    setRefused(!allowed);
    if (allowed) form.set(control.path, text || undefined);
  }
  return (
    <>
      <TextSetting
        control={control}
        code
        whenDone
        onChange={change}
        placeholder={control.schema.placeholder ?? "${PASSWORD}"}
      />
      {refused && <ProblemList problems={[{ severity: "error", message }]} />}
    </>
  );
}
