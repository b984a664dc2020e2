import { Fragment, type ReactNode } from "react";
import { create } from "zustand";

const useOverlays = create<{ shown: { key: number; content: ReactNode }[] }>(() => ({ shown: [] }));
let lastKey = 0;

/** Shows a dialog, menu or picker until it calls `close`, and gives what that was called with. */
export function showOverlay<Result = void>(render: (close: (result?: Result) => void) => ReactNode) {
  const key = ++lastKey;
  return new Promise<Result | undefined>((resolve) => {
    const content = render((result) => {
      useOverlays.setState(({ shown }) => ({ shown: shown.filter((each) => each.key !== key) }));
      resolve(result);
    });
    useOverlays.setState(({ shown }) => ({ shown: [...shown, { key, content }] }));
  });
}

export function Overlays() {
  return useOverlays(({ shown }) => shown).map(({ key, content }) => <Fragment key={key}>{content}</Fragment>);
}
