import { once } from "node:events";
import type { Remote } from "../../../shared/channel.ts";
import { connectChannel, encoded } from "../../../shared/channel.ts";
import { messageOf } from "../../base/errors.ts";
import type { HeldPasswords } from "../../base/held-passwords.ts";
import { setHeldPasswords } from "../../base/held-passwords.ts";
import { redact } from "../../base/secrets.ts";
import { endAfterParent } from "../../base/system/watchdog.ts";
import { setUpEngine } from "../set-up.ts";

/** `hostGone` is aborted when the host has died. The process then has a moment to roll back before it exits. */
type CreateService = (host: Remote<object>, hostGone: AbortSignal) => object;

const GRACE_MILLISECONDS = 2000;

const services = import.meta.glob<CreateService>(["./services/*.ts", "!**/*.test.ts"], { import: "default" });

setUpEngine();

const hostGone = new AbortController();
process.once("disconnect", () => hostGone.abort());
endAfterParent(GRACE_MILLISECONDS);
// Ctrl+C in a terminal reaches the whole process group. The host decides what happens to its runs.
process.on("SIGINT", () => {});

const early: string[] = [];
let receive: (message: string) => unknown = (message) => early.push(message);
process.on("message", (message: string | HeldPasswords) =>
  typeof message === "string" ? receive(message) : setHeldPasswords(message),
);
const named = once(process, "message");
// What a run needs loads while the process waits to be used.
void import("../runs/run-service.ts");

const [name] = await named;
const create = await services[`./services/${name}.ts`]();
const service = {};
const host = connectChannel<object>(
  encoded({ send: (text) => void process.send?.(text, () => {}), listen: (listener) => (receive = listener) }),
  service,
  (error) => redact(messageOf(error)),
);
Object.assign(service, create(host, hostGone.signal));
for (const message of early.slice(1)) receive(message);
