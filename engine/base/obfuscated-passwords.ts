import { isVariable } from "../../shared/variables.ts";
import { keepSecret } from "./secrets.ts";
import { isPasswordName } from "./credentials.ts";

/** Kettle obfuscates a password by XOR with this published number. */
const SEED = 933910847463829827159347601486730416058n;

/** The password that `Encrypted 2be98…` stands for. Any other text is the password itself. */
export function plainPassword(text: string): string {
  const [, hex] = /^Encrypted ([\da-f]*)$/i.exec(text.trim()) ?? (text.trim() === "Encrypted" ? ["", ""] : []);
  if (hex === undefined) return text;
  const plain = hex ? BigInt(`0x${hex}`) ^ SEED : 0n;
  const digits = plain === 0n ? "" : plain.toString(16);
  return Buffer.from(digits.padStart(digits.length + (digits.length % 2), "0"), "hex").toString();
}

/** Takes passwords out of files. Each becomes a variable, whose value stays in memory. */
export class Passwords {
  readonly variables: Record<string, string> = {};
  /** Names that the files use for variables of their own. */
  readonly taken = new Set<string>();

  /** The `${VARIABLE}` to write in place of a password that belongs to a step or connection; empty if there is none. */
  reference(owner: string, text: string): string {
    const password = plainPassword(text);
    if (password === "" || isVariable(password.trim())) return password.trim();
    const stem = `${owner.toUpperCase().replaceAll(/[^\p{L}\p{N}]+/gu, "_")}_${isPasswordName(owner) ? "VALUE" : "PASSWORD"}`;
    const isFree = (name: string) => !this.taken.has(name) && (this.variables[name] ?? password) === password;
    let name = stem;
    for (let count = 2; !isFree(name); count++) name = `${stem}_${count}`;
    this.variables[name] = keepSecret(password);
    return `\${${name}}`;
  }
}
