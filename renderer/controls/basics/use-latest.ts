import { useEffect, useRef, useState } from "react";
import { messageOf } from "./index.ts";

/**
 * The answer to a question that changes faster than it may be answered, as about a live run. One is asked at a time,
 * then the newest, and every answer is shown.
 */
export function useLatest<Answer>(ask: () => Promise<Answer>): { answer?: Answer; error?: string } {
  const [state, setState] = useState<{ answer?: Answer; error?: string }>({});
  const queue = useRef<{ next?: typeof ask; asking?: boolean }>({});
  useEffect(() => {
    const { current } = queue;
    current.next = ask;
    const drain = async () => {
      current.asking = true;
      for (let next; (next = current.next);) {
        current.next = undefined;
        setState(
          await next().then(
            (answer) => ({ answer }),
            (error: unknown) => ({ error: messageOf(error) }),
          ),
        );
      }
      current.asking = false;
    };
    if (!current.asking) void drain();
    return () => void (current.next = undefined);
  }, [ask]);
  return state;
}
