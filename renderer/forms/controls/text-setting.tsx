import type { ShownVariable } from "../../../shared/api/design.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import type { ControlProps } from "../model/form-context.ts";
import { asText, problemsAt, useForm } from "../model/form-context.ts";
import type { TextBoxProps } from "./text-box.tsx";
import { TextBox } from "./text-box.tsx";

const sources: Record<ShownVariable["source"], string> = {
  parameter: "parameter of the run",
  variable: "variable of the run",
  environment: "environment",
  project: "project",
  default: "parameter's default",
  argument: "argument",
  "built-in": "built in",
  system: "system",
};

/** The value of each variable in some text, and where it comes from. */
export function VariableNotes({ text }: { text: string }) {
  const known = useAnalysis()?.variables ?? {};
  const names = new Set(variablesIn(text));
  return [...names]
    .filter((name) => Object.hasOwn(known, name))
    .map((name) => (
      <p key={name} className="form-note">
        <span className="variable">{name}</span> = {known[name].value ?? "••••"} · {sources[known[name].source]}
      </p>
    ));
}

/** Empty text is kept only where leaving the setting out would mean something else. */
export function storedText(text: string, { schema, required, path }: ControlProps): string | undefined {
  return text !== "" || required || Boolean(schema.default) || typeof path.at(-1) === "number" ? text : undefined;
}

/** The text box of a setting. Other controls add their suggestions and buttons. */
export function TextSetting({ control, ...given }: { control: ControlProps } & Partial<TextBoxProps>) {
  const form = useForm();
  const { schema, path, label, value, compact } = control;
  const labelled = schema.labels && Object.entries(schema.labels).map(([key, name]) => ({ value: key, label: name }));
  return (
    <>
      <TextBox
        label={label}
        value={asText(value)}
        onChange={(text, typed) => form.set(path, storedText(text, control), typed)}
        placeholder={schema.placeholder ?? (compact && control.required && schema.control ? schema.title : undefined)}
        description={schema.description}
        invalid={problemsAt(form, path).length > 0}
        variables={!schema.verbatim}
        suggestions={labelled}
        {...given}
      />
      {!compact && !schema.verbatim && <VariableNotes text={asText(value)} />}
    </>
  );
}
