import { useState } from "react";
import type { GridPlace, RetypeTrial } from "../../../shared/api/transform.ts";
import type { FieldType } from "../../../shared/fields.ts";
import { counted } from "../../../shared/run-words.ts";
import { Select } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { host } from "../../host.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { ActionDialog } from "./action-dialog.tsx";
import { applyAction } from "./apply.ts";
import { namesOf } from "./questions.tsx";

interface RetypeProps {
  place: GridPlace;
  fields: string[];
  type: FieldType;
  trials: RetypeTrial[][];
  close(): void;
}

const fates = [
  { value: "stop", label: "Stop the run" },
  { value: "set-aside", label: "Set it aside" },
];

function RetypeDialog({ place, fields, type, trials, close }: RetypeProps) {
  const [picks, setPicks] = useState<(number | undefined)[]>(trials.map(({ length }) => (length > 1 ? undefined : 0)));
  const [fate, setFate] = useState("stop");
  const picked = trials.map((ways, at) => ways[picks[at] ?? 0]);
  const readings = picked.map(({ reading }) => reading);
  return (
    <ActionDialog
      title={`Change ${namesOf(fields)} to ${type}`}
      button="Change the type"
      disabled={picks.includes(undefined)}
      act={() => applyAction(place, { kind: "retype", fields, type, readings, setAside: fate === "set-aside" })}
      close={close}
    >
      {picked.map(({ example, failures, firstFailure, loss }, at) => (
        <div key={fields[at]} className="transform-trial">
          <b>{fields[at]}</b>
          {trials[at].length > 1 ? (
            <Select
              label={`How to read ${fields[at]}`}
              placeholder="Choose how to read its values"
              value={picks[at]?.toString()}
              options={trials[at].map((way, index) => ({
                value: String(index),
                label: `${way.example}${way.reading.mask ? ` (${way.reading.mask})` : ""}`,
              }))}
              onChange={(index) => setPicks(picks.with(at, Number(index)))}
            />
          ) : (
            example && <code>{example}</code>
          )}
          {loss && <p data-tone="warning">{loss}</p>}
          {failures > 0 && (
            <p data-tone="danger">
              {counted(failures, "row")} of the sample will fail. The first: {firstFailure}
            </p>
          )}
        </div>
      ))}
      {picked.some(({ failures }) => failures > 0) && (
        <label>
          When a row fails
          <Select value={fate} options={fates} onChange={setFate} />
        </label>
      )}
    </ActionDialog>
  );
}

/** Asks first if rows would fail, values would lose something, or they can be read in two ways. */
export async function retype(place: GridPlace, fields: string[], type: FieldType): Promise<void> {
  const trials = await host.tryRetype(currentDraft(), place.table, fields, type);
  if (trials.every(([{ failures, loss }, other]) => failures === 0 && !loss && !other))
    return applyAction(place, { kind: "retype", fields, type, readings: trials.map(([{ reading }]) => reading) });
  await showOverlay((close) => <RetypeDialog {...{ place, fields, type, trials }} close={() => close()} />);
}
