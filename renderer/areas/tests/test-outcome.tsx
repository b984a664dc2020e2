import { useCallback } from "react";
import type { MarkedRows, TestResult } from "../../../shared/api/step-tests.ts";
import { hasPassed } from "../../../shared/api/step-tests.ts";
import { MAIN } from "../../../shared/flow.ts";
import { Empty } from "../../controls/basics/index.ts";
import { Grid } from "../../controls/grid/grid.tsx";

function Rows({ label, table: { fields, rows } }: { label: string; table: MarkedRows }) {
  const fetchRows = useCallback(async (start: number, count: number) => rows.slice(start, start + count), [rows]);
  return (
    <div className="data-panel">
      <div className="data-bar">
        <b>{label}</b>
      </div>
      <Grid label={label} fields={fields} rowCount={rows.length} fetchRows={fetchRows} />
    </div>
  );
}

/** How a test went: in words, and as the expected rows beside those that came. */
export function TestOutcome({ result }: { result: TestResult }) {
  if (hasPassed(result)) return <Empty icon="circle-check" title="The step gave the expected rows" />;
  return (
    <>
      <ul className="test-differences" aria-label="Differences">
        {(result.error === undefined ? result.differences : [result.error]).map((line, index) => (
          <li key={index}>{line}</li>
        ))}
      </ul>
      {result.outputs?.map(({ output, expected, actual }) => {
        const which = output === MAIN ? "" : ` (${output})`;
        return (
          <div key={output} className="test-tables">
            <Rows label={`Expected${which}`} table={expected} />
            <Rows label={`Got${which}`} table={actual} />
          </div>
        );
      })}
    </>
  );
}
