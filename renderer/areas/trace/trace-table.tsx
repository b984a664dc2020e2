import type { RowTrace, TraceStop } from "../../../shared/debug.ts";
import { findField } from "../../../shared/fields.ts";
import { formatCount } from "../../../shared/run-words.ts";
import { CellValue } from "../../controls/grid/cell-value.tsx";
import { Badge } from "../../controls/basics/index.ts";

const fates = {
  passed: { label: "passed", tone: "neutral" },
  written: { label: "written", tone: "accent" },
  filtered: { label: "filtered out", tone: "warning" },
  merged: { label: "merged", tone: "warning" },
  rejected: { label: "rejected", tone: "danger" },
  "looked-up": { label: "side input", tone: "neutral" },
  skipped: { label: "skipped", tone: "warning" },
  unknown: { label: "not known", tone: "neutral" },
  "not-run": { label: "not run", tone: "neutral" },
} as const;

function FateBadge({ stop: { fate, output, doubt, retried } }: { stop: TraceStop }) {
  const label = fate === "passed" && output ? output : fates[fate].label;
  if (doubt) return <Badge>{label} in the replay</Badge>;
  return <Badge tone={fates[fate].tone}>{retried ? `${label} on retry` : label}</Badge>;
}

function Cell({ stop: { fields, rows, changed }, name }: { stop: TraceStop; name: string }) {
  const index = findField(fields, name);
  if (index < 0) return <td />;
  const Value = changed.includes(fields[index].name) ? "mark" : "span";
  return (
    <td>
      {rows.map((row, at) => (
        <Value key={at} title={Value === "mark" ? "Added or changed by this step" : undefined}>
          <CellValue value={row[index]} type={fields[index].type} />
        </Value>
      ))}
    </td>
  );
}

/** One row's values at each step, a column for each. */
export function TraceTable({ trace: { origin, stops, verdict } }: { trace: RowTrace }) {
  const names = [...new Set(stops.flatMap(({ fields }) => fields.map(({ name }) => name)))];
  return (
    <section>
      <p>
        {origin && <b>{`${origin.label} ${origin.unit} ${formatCount(origin.position)}. `}</b>}
        {verdict}
      </p>
      <div className="trace-table" tabIndex={0} hidden={stops.length === 0}>
        <table>
          <thead>
            <tr>
              <th>Field</th>
              {stops.map((stop, index) => (
                <th key={index}>
                  {stop.step} <FateBadge stop={stop} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {names.map((name) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {stops.map((stop, index) => (
                  <Cell key={index} stop={stop} name={name} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
