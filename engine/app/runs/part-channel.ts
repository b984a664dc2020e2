import { Deserializer, Serializer } from "node:v8";
import { connectChannel } from "../../../shared/channel.ts";
import { messageOf } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";

// Unlike `v8.serialize`, these give each typed array a buffer of its own, whose alignment packed batches rely on.
function encode(message: unknown): string {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(message);
  return serializer.releaseBuffer().toString("base64");
}

function decode(text: string): unknown {
  const deserializer = new Deserializer(Buffer.from(text, "base64"));
  deserializer.readHeader();
  return deserializer.readValue();
}

/** One end of the calls between a run and its part. They carry whatever those to a thread can, as text. */
export function partChannel<Theirs extends object>(send: (text: string) => void, ours: object) {
  let receive: (message: unknown) => unknown;
  const remote = connectChannel<Theirs>(
    { send: (message) => send(encode(message)), listen: (listener) => (receive = listener) },
    ours,
    (error) => redact(messageOf(error)),
  );
  return { remote, receive: (text: string) => void receive(decode(text)) };
}
