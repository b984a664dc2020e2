import { createHash, randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { hostname, networkInterfaces } from "node:os";
import { messageOf, ValueError } from "../../../base/errors.ts";
import type { Functions } from "../define.ts";
import { choose, scalar } from "../define.ts";
import { eachRow } from "../each-row.ts";
import type { Scope } from "../term.ts";
import { hashNames } from "./encoding.ts";

const CHUNK_BYTES = 1 << 16;

function hashFile(path: string, algorithm: string): string {
  const hash = createHash(algorithm);
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, "r");
  try {
    for (let count = readSync(file, chunk); count > 0; count = readSync(file, chunk))
      hash.update(chunk.subarray(0, count));
  } finally {
    closeSync(file);
  }
  return hash.digest("hex");
}

const onFile =
  <Result>({ environment }: Scope, read: (path: string) => Result) =>
  (path: string) => {
    try {
      return read(environment.localPath(path));
    } catch (error) {
      throw new ValueError({
        value: path,
        reason: "cannot be read",
        code: "UNREADABLE_FILE",
        detail: messageOf(error),
      });
    }
  };

const machineFacts = {
  host_name: hostname,
  ip_address: () =>
    Object.values(networkInterfaces())
      .flat()
      .find((card) => card?.family === "IPv4" && !card.internal)?.address ?? "127.0.0.1",
  process_id: () => String(process.pid),
};

export default {
  variable: {
    takes: { name: "text" },
    help: "The value of the variable with this name, or null if it is not defined. The run's arguments are named 1 to 10.",
    example: ["coalesce(variable('NOT_DEFINED'), 'none')", "none"],
    gives: "text",
    compile: (terms, { environment }) =>
      eachRow("text", terms, (name: string) => environment.lookUp(name)?.value ?? null),
  },
  machine: {
    takes: { fact: "text" },
    help: "The `host_name`, `ip_address` or `process_id` of where the flow runs.",
    example: ["machine('host_name') is null", false],
    gives: "text",
    compile: ([fact]) => eachRow("text", [], machineFacts[choose(fact, ["host_name", "ip_address", "process_id"])]),
  },
  random: {
    takes: {},
    help: "A new number for each row, from 0 to just under 1.",
    example: ["random() < 1", true],
    knownAs: ["rand"],
    lazy: true,
    ...scalar("float", Math.random),
  },
  uuid: {
    takes: {},
    help: "A new random UUID for each row.",
    example: ["length(uuid())", 36],
    lazy: true,
    ...scalar("text", () => randomUUID()),
  },
  file_hash: {
    takes: { path: "text", algorithm: "text" },
    help: "Like `hash`, of the contents of a file.",
    example: ["if_error(file_hash('missing.txt', 'sha256'), 'no file')", "no file"],
    lazy: true,
    gives: "text",
    compile([path, algorithm], scope) {
      const name = choose(algorithm, hashNames);
      return eachRow(
        "text",
        [path],
        onFile(scope, (file) => hashFile(file, name)),
      );
    },
  },
  file_bytes: {
    takes: { path: "text" },
    help: "The contents of a file.",
    example: ["is_error(file_bytes('missing.txt'))", true],
    lazy: true,
    gives: "binary",
    compile: (terms, scope) =>
      eachRow(
        "binary",
        terms,
        onFile(scope, (file) => readFileSync(file)),
      ),
  },
} satisfies Functions;
