import { defaultPort } from "../../../shared/graph.ts";
import { followField, useAnalysis, useFieldTrail } from "../../state/design/analysis.ts";
import { showBottomTab } from "../../state/flows/store.ts";
import { Fold } from "../../forms/controls/form-parts.tsx";

/** The fields that leave a step. Clicking one shows where it comes from and where it goes. */
export function OutputFields({ step, port, open }: { step: string; port?: string; open?: boolean }) {
  const analysis = useAnalysis()?.steps[step];
  const followed = useFieldTrail()?.field;
  const fields = analysis?.outputFields[port ?? defaultPort(analysis.outputs)];
  const follow = (field: string) => {
    followField(step, field);
    showBottomTab("Data");
  };
  return (
    <div className="form">
      <Fold title="Outgoing fields" summary={fields ? String(fields.length) : "not known yet"} startOpen={open}>
        <div className="output-fields">
          {fields?.map(({ name, type, mask }) => (
            <button
              key={name}
              type="button"
              className="list-row"
              aria-current={name === followed}
              onClick={() => follow(name)}
            >
              <span className="truncate">{name}</span>
              <small className="mono">{mask}</small>
              <small>{type}</small>
            </button>
          ))}
        </div>
      </Fold>
    </div>
  );
}
