import { useEffect } from "react";
import { boundsOf, boxesOf, shownBoxes } from "../../state/flows/geometry.ts";
import { activeDocument, useTabs } from "../../state/flows/tabs.ts";
import { bringIntoView } from "./view.ts";

/** Moves the canvas to the steps that another part of the window points at. */
export function useRevealedSteps(): void {
  useEffect(
    () =>
      useTabs.subscribe(({ reveal }, earlier) => {
        const shown = activeDocument()?.flow;
        if (reveal === earlier.reveal || !reveal?.steps.length || !shown) return;
        bringIntoView(boundsOf(shownBoxes(shown, reveal.steps)), boundsOf(boxesOf(shown)));
      }),
    [],
  );
}
