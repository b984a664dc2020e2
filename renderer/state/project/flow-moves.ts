/** Without `to`, the flow at `from` is no more. */
type Listener = (from: string, to?: string) => void;

const listeners: Listener[] = [];

/** For what the window holds by a flow's file, so that it follows the flow and is not left for the next one there. */
export const onFlowMoved = (listener: Listener) => void listeners.push(listener);

export function flowMoved(from: string, to?: string): void {
  if (from !== to) for (const listener of listeners) listener(from, to);
}
