import { runInContext } from "node:vm";
import { ScriptDecimal } from "../../compute/script/decimal.ts";

/** Gives a script's numbers the methods of Java's, since a decimal field is a plain number while it fits one. */
export function prepareNumbers(scope: object): void {
  const prototype: object = runInContext("Number.prototype", scope);
  for (const name of Object.getOwnPropertyNames(ScriptDecimal.prototype)) {
    if (name in prototype || name === "toJSON") continue;
    function value(this: number, ...given: unknown[]): unknown {
      return Reflect.apply(Reflect.get(ScriptDecimal.prototype, name), new ScriptDecimal(Number(this)), given);
    }
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
