import { useState } from "react";
import { Segmented, Select } from "../../controls/basics/select.tsx";
import type { ControlProps } from "../model/form-context.ts";
import { asText, useForm } from "../model/form-context.ts";
import { Explanation, ProblemList } from "./form-parts.tsx";
import { isThreeWay } from "../model/schema.ts";
import { storedText, TextSetting, VariableNotes } from "./text-setting.tsx";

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

/** What is typed is applied only while it is a number that the setting allows, or a variable. */
export function NumberControl(control: ControlProps) {
  const form = useForm();
  const { schema, path, value, compact } = control;
  const { minimum = -Infinity, maximum = Infinity } = schema;
  const [typing, setTyping] = useState<{ text: string; stands: unknown; fault?: string }>();
  const typed = typing?.stands === value ? typing : undefined;

  function faultOf(number: number): string | undefined {
    if (schema.type === "integer" ? !Number.isInteger(number) : !Number.isFinite(number))
      return schema.type === "integer" ? "Type a whole number" : "Type a number";
    return number < minimum ? `At least ${minimum}` : number > maximum ? `At most ${maximum}` : undefined;
  }
  function change(text: string) {
    const asWritten = !form.literal && text.includes("$");
    const next = text.trim() === "" ? undefined : asWritten ? text : Number(text);
    const fault = typeof next === "number" ? faultOf(next) : undefined;
    setTyping({ text, fault, stands: fault ? value : (next ?? schema.default) });
    if (!fault) form.set(path, next, true);
  }
  return (
    <div className="contents" onBlur={() => setTyping(undefined)}>
      <TextSetting
        control={control}
        value={typed?.text ?? asText(value)}
        onChange={change}
        variables={!form.literal}
        placeholder={schema.placeholder ?? asText(schema.default)}
        {...(typed?.fault && { invalid: true })}
      />
      {typed?.fault && !compact && <ProblemList problems={[{ severity: "error", message: typed.fault }]} />}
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
