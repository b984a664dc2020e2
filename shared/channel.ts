import type { BirpcReturn } from "birpc";
import { createBirpc } from "birpc";
import { decodeMessage, encodeMessage } from "./codec.ts";

/** Carries messages both ways. A thread's port is one as it is; anything that leaves the process is `encoded`. */
export interface Channel<Message = unknown> {
  send(message: Message): void;
  listen(receive: (message: Message) => unknown): void;
}

/** A WebSocket, Electron's IPC, or the pipe to a child process. */
export type TextChannel = Channel<string>;

export type Remote<Functions extends object> = BirpcReturn<Functions, object>;

export const encoded = (channel: TextChannel): Channel => ({
  send: (message) => channel.send(encodeMessage(message)),
  listen: (receive) => channel.listen((text) => receive(decodeMessage(text))),
});

/** An error may quote a value of any size, and must still fit in a message. */
const MOST_ERROR_CHARACTERS = 100_000;

/**
 * Calls the functions of the other end, and answers its calls with `ours`. An answer that cannot be sent fails that
 * call alone. An error crosses as its message, as a stack trace is of no use to a user.
 */
export function connectChannel<Theirs extends object>(
  channel: Channel,
  ours: object,
  describe: (error: unknown) => string = (error) => (error instanceof Error ? error.message : String(error)),
): Remote<Theirs> {
  return createBirpc<Theirs, object>(ours, {
    post: (message) => channel.send(message),
    on: (receive) => channel.listen(receive),
    // birpc keeps an answer's error in `e`.
    serialize: (message: { e?: unknown }) =>
      message.e ? { ...message, e: describe(message.e).slice(0, MOST_ERROR_CHARACTERS) } : message,
    deserialize: (message: { e?: string }) =>
      message.e === undefined ? message : { ...message, e: new Error(message.e) },
    // Only a failure to send an answer comes with its function's name. birpc then sends the failure in its place.
    onGeneralError: (_, name) => name !== undefined,
    timeout: -1,
  });
}
