import { create } from "zustand";
import { connectChannel, encoded } from "../shared/channel.ts";
import type { Desktop } from "../shared/desktop.ts";
import type { HostApi, HostEvents } from "../shared/host-api.ts";
import { board, onBoard } from "./server.ts";

const RETRY_MILLISECONDS = 1000;

/** Missing in a browser. */
export const desktop = (window as { samovarDesktop?: Desktop }).samovarDesktop;

/** Tells this window from the others of its host. */
export const windowId = Math.random().toString(36);

/** `returns` counts the times that the connection came back. Events that were sent meanwhile are missed. */
export const useConnection = create(() => ({ lost: false, returns: 0 }));

/** Calls made while the socket is down wait for the next one. */
function socketLine(): Pick<Desktop, "send" | "onMessage"> {
  const waiting: string[] = [];
  let receive: (text: string) => void;
  let socket: WebSocket;
  const connect = () => {
    socket = new WebSocket(new URL("host", location.href.replace(/^http/, "ws")));
    socket.onmessage = ({ data }) => receive(data);
    socket.onopen = () => {
      for (const text of waiting.splice(0)) socket.send(text);
      useConnection.setState(({ lost, returns }) => ({ lost: false, returns: returns + Number(lost) }));
    };
    socket.onclose = ({ code }) => {
      if (!useConnection.getState().lost) {
        console.error(`The connection to Samovar was lost (WebSocket status ${code})`);
        waiting.length = 0;
        void remote!.$rejectPendingCalls(({ reject }) => reject(new Error("The connection to Samovar was lost")));
      }
      useConnection.setState({ lost: true });
      setTimeout(connect, RETRY_MILLISECONDS);
    };
  };
  connect();
  return {
    send: (text) => (socket.readyState === WebSocket.OPEN ? socket.send(text) : waiting.push(text)),
    onMessage: (listener) => void (receive = listener),
  };
}

const listeners = new Map<string | symbol, Set<(...values: never[]) => void>>();

const events = new Proxy(
  {},
  {
    get:
      (_, name) =>
      (...values: never[]) =>
        listeners.get(name)?.forEach((listener) => listener(...values)),
  },
);

function connectHost() {
  const line = desktop ?? socketLine();
  return connectChannel<HostApi>(encoded({ send: line.send, listen: line.onMessage }), events);
}

const remote = onBoard ? undefined : connectHost();

/** On the board the server stands in, for the calls that a run's views make. */
export const host = (remote ?? board) as HostApi;

/** Returns the function that stops listening. */
export function onHostEvent<Name extends keyof HostEvents>(name: Name, listener: HostEvents[Name]): () => void {
  listeners.set(name, (listeners.get(name) ?? new Set()).add(listener));
  return () => void listeners.get(name)!.delete(listener);
}
