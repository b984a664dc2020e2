import type { EntryReport } from "../../../shared/run.ts";
import { formatCount } from "../../../shared/run-words.ts";
import { Empty } from "../../controls/basics/index.ts";
import { useRun } from "../../state/runs/store.ts";

function Report({ entry, report: { columns, rows, notes } }: { entry: string; report: EntryReport }) {
  const isNumber = columns.map((_, at) => rows.some((row) => typeof row[at] === "number"));
  return (
    <section aria-label={`Report of ${entry}`}>
      <table>
        <caption>{entry}</caption>
        <thead>
          <tr>
            {columns.map((column, at) => (
              <th key={column} data-number={isNumber[at]}>
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((value, at) => (
                <td key={columns[at]} data-number={isNumber[at]} className={value === 0 ? "muted" : undefined}>
                  {typeof value === "number" ? formatCount(value) : value}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {notes.length > 0 && (
        <ul aria-label="Notes">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
    </section>
  );
}

/** A job's Data tab: the tables that the entries of the shown run have reported. */
export function EntryReports() {
  const reported = useRun()?.visits?.filter(({ report }) => report) ?? [];
  if (reported.length === 0)
    return (
      <Empty icon="table-2" title="A job has no rows to preview">
        Open one of its transformations to see data. A Replicate entry shows its counts here once it has copied a table.
        If a run has failed, the Log tab says why.
      </Empty>
    );
  return (
    <div className="entry-reports" role="group" aria-label="Reports of the entries" tabIndex={0}>
      {reported.map(({ entry, report }) => (
        <Report key={entry} entry={entry} report={report!} />
      ))}
    </div>
  );
}
