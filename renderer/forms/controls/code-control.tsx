import { useState } from "react";
import type { Field } from "../../../shared/fields.ts";
import { REJECTED } from "../../../shared/flow.ts";

import { counted } from "../../../shared/run-words.ts";
import { useTables } from "../../state/design/catalog.ts";
import { shortTypes } from "../../controls/grid/cell-text.ts";
import { CellValue } from "../../controls/grid/cell-value.tsx";
import { useAnalysis } from "../../state/design/analysis.ts";
import { IconButton } from "../../controls/basics/button.tsx";
import { Dialog } from "../../controls/basics/dialog.tsx";
import { CodeEditor } from "../../controls/editor/code-editor.tsx";
import type { Language } from "../../controls/editor/code-languages.ts";
import type { ControlProps, Form } from "../model/form-context.ts";
import { asText, incomingFields, problemsAt, sampleOf, textBeside, useForm } from "../model/form-context.ts";
import { ProblemList } from "./form-parts.tsx";
import { useReference } from "../../state/design/reference.ts";

import { FunctionList } from "./function-list.tsx";
import { storedText, VariableNotes } from "./text-setting.tsx";
import { useConnectionType } from "../../state/project/connection-types.ts";

const MOST_SHOWN_FIELDS = 6;

const placeholders: Record<Language, string> = {
  expression: "Ctrl+Space lists fields and functions",
  sql: "SELECT …",
  script: "Ctrl+Space lists fields and functions",
};

/** The fields that arrive, and those that earlier rows of the same list make. */
function fieldsInReach(form: Form, { schema, path }: ControlProps): Field[] {
  const row = path.at(-2);
  const incoming = incomingFields(form, schema);
  const made = Array.from({ length: typeof row === "number" ? row : 0 }, (_, earlier) =>
    textBeside(form, path.with(-2, earlier), "new-field"),
  ).filter((name) => name && !incoming.some((field) => field.name === name));
  const outgoing = Object.values(form.step?.outputFields ?? {}).flat();
  return [
    ...incoming,
    ...made.map((name): Field => outgoing.find((field) => field.name === name) ?? { name, type: "text" }),
  ];
}

/** What the code makes of the first rows of the preview. */
function Results({ path }: ControlProps) {
  const form = useForm();
  const tables = form.preview?.tables ?? [];
  const [first] = tables;
  if (!first || form.problems?.some(({ severity }) => severity === "error")) return null;
  const own = path.length > 1 && textBeside(form, path, "new-field");
  const made = first.fields.filter(({ name, mark }) => (path.length > 1 ? name === own : mark || !form.preview?.input));
  const counts = tables.filter(({ port, rowCount }) => (port === REJECTED ? rowCount > 0 : tables.length > 2));
  return (
    <div role="group" className="code-results" aria-label="Result on sample rows">
      {made.slice(0, MOST_SHOWN_FIELDS).map(({ name, type }) => (
        <p key={name}>
          <small>{path.length > 1 ? shortTypes[type] : name}</small>
          {sampleOf(form, name)?.values.map((value, index) => (
            <span key={index}>
              <CellValue value={value} type={type} />
            </span>
          ))}
        </p>
      ))}
      {path.length === 1 && counts.length > 0 && (
        <p>
          <small>{counts.map(({ port, rowCount }) => `${port}: ${counted(rowCount, "row")}`).join(" · ")}</small>
        </p>
      )}
    </div>
  );
}

export function CodeControl(control: ControlProps) {
  const form = useForm();
  const { schema, path, label } = control;
  const language = schema.control as Language;
  const [enlarged, setEnlarged] = useState(false);
  const [used, setUsed] = useState(false);
  const typeOf = useConnectionType();
  const analysis = useAnalysis();
  const reference = useReference();
  const connection = asText(form.root.connection);
  const tables = useTables(language === "sql" && used ? connection : "").answer;
  const functions = { expression: reference?.expressionFunctions, script: reference?.scriptFunctions, sql: [] }[
    language
  ];
  const fields = fieldsInReach(form, control).map((field) => {
    const quoted = analysis?.quotedFields[field.name];
    const written = { expression: quoted, script: quoted && `field(${JSON.stringify(field.name)})`, sql: undefined };
    return { ...field, written: written[language] };
  });
  const text = asText(control.value);
  const problems = problemsAt(form, path);
  const editor = (large: boolean) => (
    <CodeEditor
      label={label}
      language={language}
      value={text}
      onChange={(typed) => form.set(path, storedText(typed, control), true)}
      dialect={typeOf(analysis?.connections[connection]?.type)?.highlighting}
      vocabulary={{
        fields,
        functions,
        variables: Object.keys(analysis?.variables ?? {}),
        tables: tables?.map((table) => table.reference),
      }}
      problems={problems}
      placeholder={schema.placeholder ?? placeholders[language]}
      numbered={large || language === "script"}
      autoFocus={large}
    />
  );
  return (
    <>
      <div className="code-control" onFocus={() => setUsed(true)}>
        {editor(false)}
        <IconButton icon="maximize-2" label={`Enlarge ${label}`} onClick={() => setEnlarged(true)} />
      </div>
      {language !== "script" && <VariableNotes text={text} />}
      <Results {...control} />
      {enlarged && (
        <Dialog title={label} width={1000} onClose={() => setEnlarged(false)}>
          <div className="code-large">
            <div>
              {editor(true)}
              <ProblemList problems={problems} />
              <Results {...control} />
            </div>
            {functions && functions.length > 0 && <FunctionList functions={functions} />}
          </div>
        </Dialog>
      )}
    </>
  );
}
