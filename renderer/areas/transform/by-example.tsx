import { useCallback, useState } from "react";
import type { GridField, GridRow } from "../../../shared/api/preview.ts";
import type { GridPlace, ProposedFormula } from "../../../shared/api/transform.ts";
import { withUniqueNames } from "../../../shared/fields.ts";
import { counted } from "../../../shared/run-words.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { CellValue } from "../../controls/grid/cell-value.tsx";
import { host } from "../../host.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { ActionDialog } from "./action-dialog.tsx";
import { applyAction } from "./apply.ts";

const PAUSE_MILLISECONDS = 150;
const SHOWN_COLUMNS = 4;
const SHOWN_CHARACTERS = 200;

interface ExampleProps {
  place: GridPlace;
  fields: GridField[];
  columns: number[];
  rows: GridRow[];
}

function doubtsOn({ tried, failures, blanks }: ProposedFormula): string {
  const doubts = [failures > 0 && `fails on ${failures}`, blanks > 0 && `gives nothing for ${blanks}`].filter(Boolean);
  return doubts.length > 0 ? `It ${doubts.join(" and ")} of the first ${counted(tried, "row")}.` : "";
}

function ExampleDialog({ place, fields, columns, rows, close }: ExampleProps & { close(): void }) {
  const [name, setName] = useState(withUniqueNames([...fields, { name: "result" }]).at(-1)!.name);
  const [typed, setTyped] = useState(rows.map(() => ""));
  const [picked, setPicked] = useState<string>();
  const count = typed.filter(Boolean).length;
  const ask = useCallback(() => {
    const all = rows.map(({ values }) => values);
    const examples = typed.flatMap((result, at) => (result ? { values: all[at], result } : []));
    const chosen = columns.map((column) => fields[column].name);
    return host.proposeFormulas(currentDraft(), place.table, chosen, examples, all);
  }, [typed, rows, columns, fields, place]);
  const { answer: proposals = [], error, pending } = useAnswer(count > 0 ? ask : undefined, PAUSE_MILLISECONDS);
  const proposal = proposals.find(({ expression }) => expression === picked) ?? proposals.at(0);
  const shown = [...new Set([...columns, ...fields.keys()])].slice(0, Math.max(columns.length, SHOWN_COLUMNS));
  const hint =
    count === 0
      ? "Type the result that you want beside two or three rows."
      : proposals.length === 0 && !pending
        ? (error ?? "No formula gives these results. Check them for a slip, or write one in a Formula step.")
        : "Check the other rows. Where one is wrong, type the right result.";
  return (
    <ActionDialog
      title="Add a column from examples"
      button="Add the column"
      width={760}
      edited={count > 0}
      disabled={!proposal || pending}
      act={() => applyAction(place, { kind: "formula", name: name.trim(), expression: proposal!.expression })}
      close={close}
    >
      <div className="transform-examples">
        <table>
          <thead>
            <tr>
              {shown.map((column) => (
                <th key={column}>{fields[column].name}</th>
              ))}
              <th>
                <input
                  className="input"
                  aria-label="Name of the new column"
                  value={name}
                  onChange={({ target }) => setName(target.value)}
                />
              </th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ values }, row) => (
              <tr key={row}>
                {shown.map((column) => {
                  const value = values[column];
                  const cut = typeof value === "string" ? value.slice(0, SHOWN_CHARACTERS) : value;
                  return (
                    <td key={column}>
                      <CellValue value={cut} type={fields[column].type} />
                    </td>
                  );
                })}
                <td>
                  <input
                    className="input"
                    aria-label={`Result for row ${row + 1}`}
                    autoFocus={row === 0}
                    value={typed[row]}
                    placeholder={
                      proposal && (proposal.results[row] ?? (proposal.results[row] === null ? "null" : "fails"))
                    }
                    onChange={({ target }) => setTyped(typed.with(row, target.value))}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className="muted" aria-live="polite">
        {hint}
      </p>
      <div role="radiogroup" aria-label="Proposed formulas" className="transform-proposals">
        {proposals.map((each) => (
          <label key={each.expression} className="transform-tick">
            <input
              type="radio"
              name="formula"
              checked={each === proposal}
              onChange={() => setPicked(each.expression)}
            />
            <span>
              <code>{each.expression}</code> <span className="muted">{doubtsOn(each)}</span>
            </span>
          </label>
        ))}
      </div>
    </ActionDialog>
  );
}

export const askExamples = (props: ExampleProps) =>
  showOverlay((close) => <ExampleDialog {...props} close={() => close()} />);
