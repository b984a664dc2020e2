import { useCallback, useEffect, useState } from "react";
import type { TraceQuery } from "../../../shared/debug.ts";
import { REJECTED } from "../../../shared/flow.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { activeDocument, askTrust } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";
import { currentRun } from "../../state/runs/store.ts";
import { Button, Dialog, Empty, Icon, Select, toastError } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { TraceTable } from "./trace-table.tsx";
import "./trace.css";

function Question({ first, onAsk }: { first?: { field: string; value: string }; onAsk(query: TraceQuery): void }) {
  const steps = Object.values(useAnalysis()?.steps ?? {});
  const outputs = steps.flatMap(({ outputFields }) =>
    Object.entries(outputFields).filter(([port]) => port !== REJECTED),
  );
  const names = [...new Set(outputs.flatMap(([, fields]) => fields.map(({ name }) => name)))];
  const [chosen, setChosen] = useState(first?.field);
  const [value, setValue] = useState(first?.value ?? "");
  const field = chosen ?? names.at(0);
  return (
    <form
      className="trace-question"
      onSubmit={(event) => {
        event.preventDefault();
        onAsk({ field: field!, value });
      }}
    >
      <Select<string>
        label="Field"
        placeholder="No fields are known"
        value={field}
        options={names.map((name) => ({ value: name, label: name }))}
        onChange={setChosen}
      />
      =
      <input
        className="input"
        aria-label="Value"
        autoFocus
        value={value}
        onChange={({ target }) => setValue(target.value)}
      />
      <Button type="submit" variant="primary" icon="footprints" disabled={field === undefined}>
        Trace
      </Button>
    </form>
  );
}

function Answer({ query, run, onCancel }: { query: TraceQuery; run?: string; onCancel(): void }) {
  const { answer, error, pending } = useAnswer(
    useCallback(() => {
      const document = activeDocument()!;
      return host.traceRows(query, document, runInputsOf(document.file), run);
    }, [query, run]),
  );
  useEffect(() => () => void host.cancelTrace().catch(toastError), []);
  if (pending) {
    return (
      <Empty title="Replaying the flow. Nothing is written.">
        <Icon name="loader-circle" className="spin" /> <Button onClick={onCancel}>Cancel</Button>
      </Empty>
    );
  }
  if (!answer) return <Empty icon="circle-alert" title={error ?? ""} />;
  return (
    <>
      {answer.caveats.map((caveat) => (
        <p key={caveat} className="trace-caveat">
          <Icon name="triangle-alert" /> {caveat}
        </p>
      ))}
      {answer.rows.length === 0 && (
        <Empty icon="search-x" title={answer.doubt ? "The replay has no such row" : "No step has seen such a row"}>
          {answer.doubt ?? "Numbers are spelt as 1204.50 and dates as 2024-03-09."}
        </Empty>
      )}
      {answer.rows.map((row, index) => (
        <TraceTable key={index} trace={row} />
      ))}
      {answer.more && <p className="muted">More rows match. These are the first {answer.rows.length}.</p>}
    </>
  );
}

function TraceDialog({ first, run, close }: { first?: TraceQuery; run?: string; close(): void }) {
  const [query, setQuery] = useState(first);
  const byOrigin = first !== undefined && "origin" in first;
  return (
    <Dialog title={byOrigin ? "Trace of a row" : "Where did a row go?"} width={920} onClose={close}>
      <div className="trace">
        {!byOrigin && <Question first={first} onAsk={setQuery} />}
        {query && <Answer query={query} run={run} onCancel={byOrigin ? close : () => setQuery(undefined)} />}
      </div>
    </Dialog>
  );
}

/** Follows a row through the flow as it was in a run: by default the one in view. With none, through the flow as it is. */
export function showTrace(query?: TraceQuery, run = currentRun()?.id): void {
  askTrust()
    .then((trusted) => {
      if (trusted) void showOverlay((close) => <TraceDialog first={query} run={run} close={() => close()} />);
    })
    .catch(toastError);
}
