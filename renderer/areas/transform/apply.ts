import type { GridAction, GridOutcome, GridPlace } from "../../../shared/api/transform.ts";
import type { Flow } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { groupOf } from "../../../shared/groups.ts";
import { toast } from "../../controls/basics/index.ts";
import { queueEdit } from "../../controls/commands/pending-edits.ts";
import { host } from "../../host.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { previewNow } from "../../state/design/preview.ts";
import { adopt } from "../../state/design/rename.ts";
import { cardBox, dropToClear, overlap, PITCH, setPlaces } from "../../state/flows/geometry.ts";
import { activeDocument, editFlow, selectStep, whyNoRenames } from "../../state/flows/tabs.ts";

/** Puts a new step to the right of the one that it follows, and in its group. The steps after it make way. */
function placeAfter(flow: Flow, name: string, from: string): void {
  groupOf(flow, from)?.steps.push(name);
  const [x, y] = flow.layout[from];
  const later = [...reachable(flow.hops, name, "downstream")].filter((each) => flow.layout[each][0] > x);
  const box = cardBox([x + PITCH.x, y]);
  if (later.some((each) => overlap(box, { ...cardBox(flow.layout[each]), y }, PITCH.x - box.width - 1)))
    for (const each of later) flow.layout[each][0] += PITCH.x;
  const others = { ...flow, steps: flow.steps.filter((step) => step.name !== name) };
  setPlaces(flow, { [name]: [box.x, y + dropToClear(others, [box])] });
}

/** The grid of another step is a new one, which gets the keys once it has rows. */
function focusGridOf(step: string): void {
  const observer = new MutationObserver(() => {
    const grid = [...document.querySelectorAll<HTMLElement>("[role=grid]")].find(
      ({ ariaLabel }) => ariaLabel === `Rows of ${step}`,
    );
    if (!grid) return;
    observer.disconnect();
    if (document.activeElement === document.body) grid.focus();
  });
  observer.observe(document.body, { childList: true, subtree: true });
}

function take(before: Flow, place: GridPlace, { flow, step, renames, note }: GridOutcome): void {
  if (activeDocument()?.flow !== before) throw new Error("The flow has changed meanwhile. Try again");
  editFlow(
    (draft) => {
      adopt(draft, before, flow);
      if (step !== place.step) placeAfter(draft, step, place.step);
    },
    { renames },
  );
  if (step === place.step) previewNow();
  else {
    focusGridOf(step);
    selectStep(step);
  }
  if (note) toast(note);
}

/** Makes a grid action one edit of the active flow, and shows its result. It throws what keeps it from that. */
export async function applyAction(place: GridPlace, action: GridAction): Promise<void> {
  let work: Promise<void> | undefined;
  async function apply() {
    const draft = currentDraft();
    const outcome = await host.transformRows(draft, place, action);
    const forbidden = outcome.renames.length > 0 && whyNoRenames(draft.file);
    if (forbidden) throw new Error(forbidden);
    if (!outcome.refusal) return take(draft.flow, place, outcome);
    const insist = async () => take(draft.flow, place, { ...outcome, note: undefined });
    toast(`Not renamed, as results could change: ${outcome.refusal}`, "error", {
      label: "Rename anyway",
      run: () => queueEdit(insist),
    });
  }
  // The caller shows the failure, which may be in its dialog.
  await queueEdit(() => (work = apply()).catch(() => {}));
  return work;
}
