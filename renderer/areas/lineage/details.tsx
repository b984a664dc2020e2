import type { Lineage, StepPlace, Use } from "../../../shared/lineage.ts";
import { ALL } from "../../../shared/lineage.ts";
import type { Moves } from "./lineage-map.tsx";
import type { Subject } from "./subject.ts";

const MOST_ROWS = 200;

interface Row extends StepPlace {
  what: string;
  detail: string;
  isUnknown?: boolean;
}

function rowOf({ flow, step, action, dataset, columns, maybe, lastRun }: Use): Row {
  const named = columns.map((name) => (name === ALL ? (columns.length > 1 ? "all others" : "all columns") : name));
  const parts = [
    named.join(", "),
    maybe && `perhaps ${maybe.join(", ")}`,
    lastRun && `last run ${new Date(lastRun).toLocaleDateString("sv")}`,
  ];
  return {
    flow,
    step,
    what: `${action === "reads" ? "Reads" : "Writes"} ${dataset}`,
    detail: parts.filter(Boolean).join(" · "),
  };
}

/** The steps on the map, those that use the subject itself first, and what is unknown. */
export function Details({ lineage, subject, moves }: { lineage: Lineage; subject?: Subject; moves: Moves }) {
  const isOwn = ({ dataset }: Use) => dataset === subject?.dataset;
  const unknown = lineage.unknown.map(({ flow, step, to, reason, maybe }): Row => {
    const perhaps = maybe
      ? `. It may come from ${maybe.map(({ dataset, column }) => `${dataset}.${column}`).join(", ")}`
      : "";
    return {
      flow,
      step,
      what: to ? `Unknown: ${to.dataset}.${to.column}` : "Unknown",
      detail: reason + perhaps,
      isUnknown: true,
    };
  });
  const rows = [
    ...lineage.uses.filter(isOwn).map(rowOf),
    ...unknown,
    ...lineage.uses.filter((use) => !isOwn(use)).map(rowOf),
  ];
  return (
    <div className="lineage-details" role="region" aria-label="Steps">
      {rows.slice(0, MOST_ROWS).map(({ flow, step, what, detail, isUnknown }, at) => (
        <button
          key={at}
          type="button"
          className="list-row"
          title={`${what}: ${detail}`}
          onClick={() => moves.open({ flow, step })}
        >
          <span className={isUnknown ? "truncate lineage-unknown" : "truncate"}>{what}</span>
          <span className="truncate">
            {step} <span className="muted">{flow}</span>
          </span>
          <span className="truncate muted">{detail}</span>
        </button>
      ))}
      {rows.length > MOST_ROWS && (
        <p className="muted lineage-note">
          These are the first {MOST_ROWS} of {rows.length}.
        </p>
      )}
    </div>
  );
}
