import { useState } from "react";
import type { Analysis } from "../../../shared/analysis.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Hop } from "../../../shared/flow.ts";
import { host } from "../../host.ts";
import { activeDocument, useActiveDocument } from "../../state/flows/store.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { CodeEditor } from "../../controls/editor/code-editor.tsx";
import { useReference } from "../../state/design/reference.ts";
import { Button, Dialog, messageOf } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import type { Place } from "./breakpoints.ts";
import { debugSettings, describePlace, isAt, setBreakpoint, watchedPort } from "./breakpoints.ts";

/** The fields of the rows that a breakpoint sees, if they are known. */
function fieldsAt(place: Place, analysis: Analysis | undefined, hops: Hop[]): Field[] | undefined {
  const analysed = analysis?.steps[place.step];
  const { of, port } = watchedPort(place, analysed, hops);
  return analysed?.[of === "input" ? "inputFields" : "outputFields"][port];
}

function BreakpointDialog({ place, close }: { place: Place; close(): void }) {
  const existing = debugSettings().breakpoints.find(isAt(place));
  const [condition, setCondition] = useState(existing?.condition ?? "");
  const [refusal, setRefusal] = useState<string>();
  const analysis = useAnalysis();
  const known = fieldsAt(place, analysis, useActiveDocument()?.flow.hops ?? []);
  const fields = (known ?? []).map((field) => ({ ...field, written: analysis?.quotedFields[field.name] }));
  const functions = useReference()?.expressionFunctions;
  async function set(text: string | undefined) {
    const document = activeDocument()!;
    const draft = { ...document, inputs: runInputsOf(document.file) };
    if (text && known) await host.checkBreakpoint(draft, { ...place, condition: text }, known);
    await setBreakpoint(place, text);
  }
  const save = (text: string | undefined) => set(text).then(close, (error: unknown) => setRefusal(messageOf(error)));
  const footer = (
    <>
      {existing && <Button onClick={() => save(undefined)}>Remove</Button>}
      <Button variant="primary" onClick={() => save(condition.trim())}>
        Set breakpoint
      </Button>
    </>
  );
  return (
    <Dialog title={`Breakpoint on ${describePlace(place)}`} width={520} onClose={close} footer={footer}>
      <div className="question">
        Debug pauses at each row for which this is true.
        <CodeEditor
          label="Pause when"
          language="expression"
          autoFocus
          placeholder="Every row"
          vocabulary={{ fields, functions }}
          value={condition}
          onChange={setCondition}
        />
        {refusal && <p role="alert">{refusal}</p>}
      </div>
    </Dialog>
  );
}

export const editBreakpoint = (place: Place) =>
  void showOverlay((close) => <BreakpointDialog place={place} close={() => close()} />);
