import { useState } from "react";
import { valueAt } from "../../../shared/setting-paths.ts";
import { isTablePattern, matchesTable, STATE_TABLE } from "../../../shared/table-patterns.ts";
import { Button, Dialog } from "../../controls/basics/index.ts";
import { useTables } from "../../state/design/catalog.ts";
import { askTrust } from "../../state/flows/store.ts";
import { asText } from "../model/form-context.ts";
import "./tick-tables.css";

const MOST_SHOWN = 500;

interface Props {
  connection: string;
  /** Each has the `name` of a table, or a pattern. */
  rows: unknown[];
  onChange(rows: unknown[]): void;
}

const nameOf = (row: unknown) => asText(valueAt(row, ["name"]));

function TickTables({ connection, rows, onChange, onClose }: Props & { onClose(): void }) {
  const { answer = [], note } = useTables(connection);
  const [ticked, setTicked] = useState(() => new Set(rows.map(nameOf)));
  const [filter, setFilter] = useState("");
  const patterns = rows.map(nameOf).filter(isTablePattern);
  const found = answer
    .filter(({ reference }) => reference.split(".").at(-1) !== STATE_TABLE)
    .filter(({ reference }) => reference.toLowerCase().includes(filter.toLowerCase()))
    .map((table) => ({
      ...table,
      pattern: table.view ? undefined : patterns.find((each) => matchesTable(each, table)),
    }));
  // The list has the server's other schemas too. Their tables are ticked at once only when they were searched for.
  const isOwn = (table: { reference: string }) => matchesTable("*", table);
  const meant = filter === "" && found.some(isOwn) ? found.filter(isOwn) : found;
  const free = meant.filter(({ pattern, view }) => !pattern && !view).map(({ reference }) => reference);
  const tick = (names: string[], on: boolean) =>
    setTicked(new Set(on ? [...ticked, ...names] : [...ticked].filter((name) => !names.includes(name))));

  function apply() {
    const kept = rows.filter((row) => nameOf(row) && ticked.has(nameOf(row)));
    const added = answer.filter(
      ({ reference }) => ticked.has(reference) && !kept.some((row) => nameOf(row) === reference),
    );
    onChange([...kept, ...added.map(({ reference }) => ({ name: reference }))]);
    onClose();
  }
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" onClick={apply}>
        Use these tables
      </Button>
    </>
  );
  return (
    <Dialog title={`Tables of ${connection}`} onClose={onClose} footer={footer} edited={false}>
      <div className="tick-tables">
        <div>
          <input
            className="input"
            aria-label="Find tables"
            placeholder="Find"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
          <Button disabled={free.length === 0} onClick={() => tick(free, true)}>
            Tick all
          </Button>
          <Button
            disabled={found.length === 0}
            onClick={() =>
              tick(
                found.map(({ reference }) => reference),
                false,
              )
            }
          >
            Tick none
          </Button>
        </div>
        <ul aria-label="Tables">
          {found.slice(0, MOST_SHOWN).map(({ reference, view, pattern }) => (
            <li key={reference}>
              <label>
                <input
                  type="checkbox"
                  checked={ticked.has(reference) || pattern !== undefined}
                  disabled={!ticked.has(reference) && pattern !== undefined}
                  onChange={(event) => tick([reference], event.target.checked)}
                />
                {reference}
              </label>
              <small>{view ? "view" : pattern && `by ${pattern}`}</small>
            </li>
          ))}
          {found.length === 0 && <li className="muted">{note ?? "There are no such tables"}</li>}
          {found.length > MOST_SHOWN && <li className="muted">Type a part of a name to find the others</li>}
        </ul>
      </div>
    </Dialog>
  );
}

/** Lets the user tick the tables of a list. Rows that stay keep their other settings. */
export function TickTablesButton(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon="list-checks" disabled={!props.connection} onClick={() => void askTrust().then(setOpen)}>
        Tick tables
      </Button>
      {open && <TickTables {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
