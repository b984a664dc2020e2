import { createContext, Script } from "node:vm";
import { errorCode } from "../errors.ts";

export class DeadlineError extends Error {}

/** Node can put a time limit only on a `vm` script, so the calculation is called from one. */
let call: Script | undefined;
let context: { calculate?(): unknown } | undefined;

/**
 * Does a calculation that may never end, such as matching a user's regular expression, and throws `DeadlineError` if it
 * has not ended by then. It is cut off wherever it is, so it must change nothing.
 */
export function beforeDeadline<Result>(deadline: number | undefined, calculate: () => Result): Result {
  if (deadline === undefined) return calculate();
  call ??= new Script("calculate()");
  context ??= createContext();
  context.calculate = calculate;
  try {
    return call.runInContext(context, { timeout: Math.max(1, Math.ceil(deadline - Date.now())) });
  } catch (error) {
    if (errorCode(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT")
      throw new DeadlineError("The time is up", { cause: error });
    throw error;
  }
}
