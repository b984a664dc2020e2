import { useState } from "react";
import { useAnalysis } from "../../state/design/analysis.ts";
import { CodeEditor } from "../../controls/editor/code-editor.tsx";
import { useReference } from "../../state/design/reference.ts";
import { Button, Dialog, messageOf } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import type { Place } from "./breakpoints.ts";
import { debugSettings, describePlace, isAt, setBreakpoint } from "./breakpoints.ts";

function BreakpointDialog({ place, close }: { place: Place; close(): void }) {
  const existing = debugSettings().breakpoints.find(isAt(place));
  const [condition, setCondition] = useState(existing?.condition ?? "");
  const [refusal, setRefusal] = useState<string>();
  const analysis = useAnalysis();
  const [known = []] = Object.values(analysis?.steps[place.from ?? place.step]?.outputFields ?? {});
  const fields = known.map((field) => ({ ...field, written: analysis?.quotedFields[field.name] }));
  const functions = useReference()?.expressionFunctions;
  const save = (text: string | undefined) =>
    setBreakpoint(place, text).then(close, (error: unknown) => setRefusal(messageOf(error)));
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
