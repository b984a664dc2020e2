import { useCallback, useState } from "react";
import type { Table } from "../../../shared/fields.ts";
import { counted } from "../../../shared/run-words.ts";
import { Grid } from "../../controls/grid/grid.tsx";
import { TableGrid } from "../../controls/grid/table-grid.tsx";
import { currentDraft } from "../../state/design/draft.ts";
import { useTrusted } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { Dialog, Empty, Icon, Segmented } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { useColumns, useTables } from "../../state/design/catalog.ts";
import { TrustNeeded } from "./use-attempt.tsx";

const PREVIEW_ROWS = 200;
const MOST_LISTED = 500;

function Rows({ connection, table }: { connection: string; table: string }) {
  const ask = useCallback(
    () => host.previewTable(currentDraft(), connection, table, PREVIEW_ROWS),
    [connection, table],
  );
  const { answer, error } = useAnswer(ask);
  const [selected, setSelected] = useState(-1);
  const fetchRows = useCallback(
    async (start: number, count: number) => answer!.rows.slice(start, start + count),
    [answer],
  );
  if (!answer) return <Empty title={error ?? "Reading…"} />;
  const { fields, rows, cutTo } = answer;
  const faults = rows.flatMap((row) => row.faults ?? []).length;
  const explained = rows[selected]?.faults ? selected : rows.findIndex((row) => row.faults);
  const notes = [
    `${rows.length === PREVIEW_ROWS ? "The first " : ""}${counted(rows.length, "row")}`,
    cutTo && `Long values are cut at ${counted(cutTo, "character")}`,
    faults > 0 && `${counted(faults, "value")} marked, which a flow cannot read`,
    faults > 0 && `Row ${explained + 1}: ${rows[explained].faults!.join("; ")}`,
  ];
  return (
    <>
      <Grid
        label={`Rows of ${table}`}
        fields={fields}
        rowCount={rows.length}
        fetchRows={fetchRows}
        onSelectRow={setSelected}
      />
      <p className="data-foot">{notes.filter(Boolean).join(" · ")}</p>
    </>
  );
}

function Columns({ connection, table }: { connection: string; table: string }) {
  const { answer, note } = useColumns(connection, table);
  if (!answer) return <Empty title={note ?? ""} />;
  const described: Table = {
    fields: ["Column", "Declared as", "Read as", "Null"].map((name) => ({ name, type: "text" })),
    rows: answer.map(({ name, declared, type, required }) => [
      name,
      declared,
      type,
      required ? "not allowed" : "allowed",
    ]),
  };
  return <TableGrid label={`Columns of ${table}`} table={described} />;
}

export function Explorer({
  connection,
  table: first,
  onClose,
}: {
  connection: string;
  table?: string;
  onClose(): void;
}) {
  const { answer: tables, note } = useTables(connection);
  const trusted = useTrusted();
  const [chosen, setChosen] = useState(first);
  const [search, setSearch] = useState("");
  const [part, setPart] = useState("Rows");
  const found = tables?.filter(({ reference }) => reference.toLowerCase().includes(search.toLowerCase())) ?? [];
  const table = (tables?.find(({ reference }) => reference === chosen) ?? tables?.[0])?.reference;
  const Part = part === "Rows" ? Rows : Columns;
  return (
    <Dialog title={`Explore ${connection}`} width={1040} onClose={onClose}>
      <TrustNeeded />
      <div className="master-detail explorer" hidden={!trusted}>
        <nav aria-label="Tables">
          <input
            className="input"
            aria-label="Find a table"
            placeholder="Find a table"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
          {found.slice(0, MOST_LISTED).map(({ reference, view }) => (
            <button
              key={reference}
              type="button"
              className="list-row"
              aria-current={reference === table}
              onClick={() => setChosen(reference)}
            >
              <Icon name={view ? "eye" : "table-2"} />
              <span className="truncate">{reference}</span>
            </button>
          ))}
          {found.length > MOST_LISTED && <p className="muted">Search for the other {found.length - MOST_LISTED}.</p>}
        </nav>
        {table === undefined ? (
          <Empty icon="database" title={note ?? "This database has no tables yet"} />
        ) : (
          <div className="data-panel">
            <div className="data-bar">
              <b className="truncate">{table}</b>
              <Segmented
                label="Show"
                value={part}
                options={["Rows", "Columns"].map((value) => ({ value, label: value }))}
                onChange={setPart}
              />
            </div>
            <Part key={table} connection={connection} table={table} />
          </div>
        )}
      </div>
    </Dialog>
  );
}
