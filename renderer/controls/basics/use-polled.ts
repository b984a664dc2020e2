import { useEffect, useState } from "react";
import { create } from "zustand";
import { messageOf } from "./toast.tsx";

const useChanges = create(() => 0);

/** Has all that is polled asked again at once, as after something was changed. */
export const pollNow = () => useChanges.setState((count) => count + 1);

/**
 * Asks again and again while the page is in view, until an answer `isFinal`. The last answer stays through an error.
 * `ask` and `isFinal` must stay the same functions between renders.
 */
export function usePolled<Answer>(ask: () => Promise<Answer>, milliseconds: number, isFinal?: (of: Answer) => boolean) {
  const [state, setState] = useState<{ answer?: Answer; error?: string }>({});
  const changes = useChanges();
  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout>;
    const later = () => void (timer = setTimeout(() => (document.hidden ? later() : void poll()), milliseconds));
    async function poll() {
      try {
        const answer = await ask();
        if (wanted) setState({ answer });
        if (isFinal?.(answer)) return;
      } catch (error) {
        if (wanted) setState(({ answer }) => ({ answer, error: messageOf(error) }));
      }
      if (wanted) later();
    }
    void poll();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
    // oxlint-disable-next-line react/exhaustive-deps -- a change alters what is answered
  }, [ask, milliseconds, isFinal, changes]);
  return state;
}
