import { useEffect, useState } from "react";

/** The answer to a question for the host, asked again whenever `ask` is another function. The old answer stays meanwhile. */
export function useAnswer<Answer>(ask: (() => Promise<Answer>) | undefined, delayMilliseconds = 0) {
  const [state, setState] = useState<{ ask?: unknown; answer?: Answer; error?: string }>({});
  useEffect(() => {
    if (!ask) return undefined;
    let wanted = true;
    const timer = setTimeout(() => {
      ask().then(
        (answer) => wanted && setState({ ask, answer }),
        (error: Error) => wanted && setState({ ask, error: error.message }),
      );
    }, delayMilliseconds);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [ask, delayMilliseconds]);
  const { answer, error } = ask ? state : {};
  return { answer, error, pending: ask !== undefined && state.ask !== ask };
}
