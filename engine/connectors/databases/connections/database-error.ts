import type { Failure } from "../../../../shared/run.ts";
import { errorCode, messageOf } from "../../../base/errors.ts";
import type { Refusal } from "../drivers/dialect.ts";
import { refusals } from "../drivers/dialect.ts";

/** The database refused a statement for the values in it. */
export class RefusedError extends Error {
  readonly failure: Failure;

  constructor(code: Refusal, message: string) {
    super(message);
    this.failure = { code, reason: refusals[code], detail: message };
  }
}

/** The connection has gone, or will never answer. */
export class LostError extends Error {}

/** The connection was lost while the server may have been committing. */
export class UnknownCommitError extends LostError {}

const LOST_CODES =
  /^(E(CONN|PIPE|TIMEDOUT|SOCKET|INVALIDSTATE)|PROTOCOL_CONNECTION_LOST|57P0|08|NJS-5(0[01]|21)|ORA-0(0028|311[34]))/;
const MARIADB_KILLED = 1927;

/** Whether an error of any driver means that the connection has gone. */
export function isLost(error: unknown): boolean {
  const { fatal, errno } = (error ?? {}) as { fatal?: boolean; errno?: number };
  const said = /^Connection terminated|connection error and is not queryable/.test(messageOf(error));
  return fatal === true || errno === MARIADB_KILLED || said || LOST_CODES.test(errorCode(error) ?? "");
}
