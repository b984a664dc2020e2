import { useCallback, useMemo, useState } from "react";
import type { StepAnalysis } from "../../../shared/analysis.ts";
import type { GridField, GridRow } from "../../../shared/api/preview.ts";
import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { OpenCause, RejectedRow } from "../../../shared/rejects.ts";
import { describeOrigin, describeRowState } from "../../../shared/rejects.ts";
import { describeFailure } from "../../../shared/run.ts";
import { formatCount } from "../../../shared/run-words.ts";
import { Grid } from "../../controls/grid/grid.tsx";
import { showTrace } from "../trace/trace-dialog.tsx";
import { host } from "../../host.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { saveAsTest } from "../tests/record-test.ts";
import { Badge, Button, IconButton, toastError } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { failedParts } from "./failed-parts.ts";
import { saveEdit } from "./use-causes.ts";
import { onBoard } from "../../server.ts";

function gridRow(row: RejectedRow, { fields, retrying }: OpenCause): GridRow {
  const failed = row.failures.flatMap(({ field }) => (field === undefined ? [] : findField(fields, field)));
  const notes = [row.edited.length > 0 && "edited", row.state !== "waiting" && describeRowState(row.state, retrying)];
  return {
    values: row.values,
    source: [describeOrigin(row), ...notes].filter(Boolean).join(" · "),
    marked: failed.filter((column) => !row.edited.includes(column)),
  };
}

/** A reader keeps the values of a rejected row as they were written, which is as text. */
function withReadTypes(fields: Field[], step?: StepAnalysis): GridField[] {
  const incoming = step?.inputFields[MAIN] ?? [];
  const read = (step?.outputFields[MAIN] ?? []).filter(({ name }) => findField(incoming, name) < 0);
  return fields.map((field) =>
    field.type === "text" ? { ...field, readAs: read[findField(read, field.name)]?.type } : field,
  );
}

/** Where a row came from, all that is wrong with it, and its own line in the file. */
function RowDetails({ cause, step, row }: { cause: OpenCause; step: string; row: RejectedRow }) {
  const { run, fields } = cause;
  const { id, origin, failures } = row;
  const { answer } = useAnswer(
    useCallback(async () => ({ id, ...(await host.sourceLine(run, id)) }), [run, id]),
    60,
  );
  const line = answer?.id === id ? answer : undefined;
  const reasons = failures.map(describeFailure).join("; ");
  return (
    <section aria-label="The chosen row" className="row-details">
      <header>
        {origin && (
          <strong>
            {origin.position > 0 && `${origin.unit === "line" ? "Line" : "Row"} ${formatCount(origin.position)} of `}
            {origin.label}
          </strong>
        )}
        <p className="muted" title={reasons}>
          {reasons}
        </p>
        {line?.warning && <Badge tone="warning">{line.warning}</Badge>}
        {origin && !onBoard && (
          <Button variant="quiet" icon="footprints" onClick={() => showTrace({ origin }, run)}>
            Trace this row
          </Button>
        )}
        {!onBoard && (
          <IconButton
            icon="flask-conical"
            label="Save as a test"
            onClick={() => void saveAsTest({ step, rejected: { run, row: id } })}
          />
        )}
      </header>
      {origin?.file !== undefined && origin.unit === "line" && (
        <pre tabIndex={0} aria-label="Its line in the file">
          {failedParts(line?.text ?? " ", row, fields).map((part, at) =>
            at % 2 ? <mark key={at}>{part}</mark> : part,
          )}
        </pre>
      )}
    </section>
  );
}

interface CauseRowsProps {
  cause: OpenCause;
  /** What its step is called now. */
  step?: string;
  editable: boolean;
}

export function CauseRows({ cause, step, editable }: CauseRowsProps) {
  const [index, setIndex] = useState(0);
  const { run, id, fields, rows } = cause;
  const analysis = useAnalysis()?.steps[step ?? cause.step];
  const columns = useMemo(() => withReadTypes(fields, analysis), [fields, analysis]);
  const fetchRows = useCallback(
    async (start: number, count: number) =>
      (await host.rejectedRows(run, id, start, count)).map((row) => gridRow(row, cause)),
    [run, id, cause],
  );
  const { answer: chosen } = useAnswer(
    useCallback(async () => (await host.rejectedRows(run, id, index, 1))[0], [run, id, index]),
  );
  async function edit(at: number, column: number, text: string | null) {
    const [row] = await host.rejectedRows(run, id, at, 1);
    await host.editRejectedRow(run, row.id, column, text);
  }
  return (
    <>
      <Grid
        label="Rejected rows"
        fields={columns}
        rowCount={rows}
        fetchRows={fetchRows}
        showSource
        revealColumn={cause.field === undefined ? undefined : findField(fields, cause.field)}
        onSelectRow={setIndex}
        onEdit={editable ? (...change) => void saveEdit(() => edit(...change)).catch(toastError) : undefined}
      />
      {chosen && <RowDetails cause={cause} step={step ?? cause.step} row={chosen} />}
    </>
  );
}
