import { toastError } from "../basics/toast.tsx";

let pending: Promise<void> | undefined;

/** Settles when the edits that are under way have been made. Nothing if there are none. */
export const pendingEdits = () => pending;

/**
 * Makes an edit that needs the host's help, after any that came before it. Commands wait for it, so that Save, Run and
 * Undo never see half of it. A failure is shown to the user.
 */
export function queueEdit(edit: () => Promise<void>): Promise<void> {
  const done = (pending ?? Promise.resolve())
    .then(edit)
    .catch(toastError)
    .then(() => {
      if (pending === done) pending = undefined;
    });
  pending = done;
  return done;
}
