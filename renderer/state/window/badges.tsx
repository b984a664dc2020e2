import type { ComponentType } from "react";
import type { Hop, Step } from "../../../shared/flow.ts";
import type { BottomTab } from "./layout.ts";

/** The places where an area may add a small mark, and what its component is told there. */
interface Places {
  step: { step: Step };
  hop: { hop: Hop };
  "bottom-tab": { tab: BottomTab };
  "status-bar": object;
  /** The full width below the canvas. */
  "under-canvas": object;
  /** Mounted once, for dialogs and anything else that must always be there. */
  window: object;
}

const registered: { [Place in keyof Places]: ComponentType<Places[Place]>[] } = {
  step: [],
  hop: [],
  "bottom-tab": [],
  "status-bar": [],
  "under-canvas": [],
  window: [],
};

/** Call it from an area's `commands.ts`. The component renders nothing where it has nothing to say. */
export function registerBadge<Place extends keyof Places>(place: Place, badge: ComponentType<Places[Place]>): void {
  registered[place].push(badge);
}

export function Badges<Place extends keyof Places>({ place, of }: { place: Place; of: Places[Place] }) {
  return registered[place].map((Mark: ComponentType<Places[Place]>, index) => <Mark key={index} {...of} />);
}
