import type { Hop, Step } from "../../../shared/flow.ts";
import { useRuns } from "../../state/runs/store.ts";
import { useActiveDocument } from "../../state/flows/store.ts";
import { Badge, Icon } from "../../controls/basics/index.ts";
import { editBreakpoint } from "./breakpoint-dialog.tsx";
import type { Place } from "./breakpoints.ts";
import { describePlace, isAt, useDebugSettings } from "./breakpoints.ts";
import "./debug.css";

/** A place's breakpoint, and whether a row is held there. */
function Mark({ place }: { place: Place }) {
  const breakpoint = useDebugSettings().breakpoints.find(isAt(place));
  const file = useActiveDocument()?.file ?? "";
  const held = useRuns(({ shown }) => [shown[file]?.debug?.pause ?? []].flat().some(isAt(place)));
  const label = `Breakpoint on ${describePlace(place)}${breakpoint?.condition ? ` when ${breakpoint.condition}` : ""}`;
  return (
    <>
      {held && (
        <Badge tone="warning">
          <Icon name="pause" size={10} /> paused
        </Badge>
      )}
      {breakpoint && (
        <button
          type="button"
          className="breakpoint nodrag nopan"
          aria-label={label}
          title={label}
          data-conditional={Boolean(breakpoint.condition)}
          onClick={() => editBreakpoint(place)}
        />
      )}
    </>
  );
}

export const StepMark = ({ step }: { step: Step }) => <Mark place={{ step: step.name }} />;

export const HopMark = ({ hop }: { hop: Hop }) => <Mark place={{ step: hop.to, from: hop.from }} />;
