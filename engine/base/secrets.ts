import { replaceEncoded } from "./encoded-text.ts";
import { SecretPieces } from "./secret-pieces.ts";

const secrets = new Set<string>();
/** Passwords that came from fields, oldest first. Each row may have its own, so only the latest are kept. */
const recent = new Set<string>();
const MOST_RECENT = 1000;
const pieces = new SecretPieces();

/** A short word is hidden only whole. The escapes of a whole address would make pieces of its server's name. */
const hasPieces = (password: string) =>
  (password.length > 11 || !ORDINARY.test(password)) && !password.includes("%3A%2F%2F");

function remember(list: Set<string>, password: string): void {
  for (const spelling of spellingsOf(password)) {
    if (!list.has(spelling) && hasPieces(spelling)) pieces.add(spelling);
    list.add(spelling);
  }
}

/** A password as it is, and as an address, a form and JSON spell it. Of `Bearer abc` or `id=abc`, also the `abc`. */
function spellingsOf(password: string): string[] {
  const parts = password
    .split(/;\s*/)
    .flatMap((part) => /^(?:[A-Z]\w+ |[\w.-]+=)([^\s=]\S{7,})$/.exec(part)?.[1] ?? []);
  return [password, ...parts].flatMap((text) => [
    text,
    encodeURIComponent(text.toWellFormed()),
    new URLSearchParams({ "": text }).toString().slice(1),
    JSON.stringify(text).slice(1, -1),
  ]);
}

/** Notes a password, so that this process hides it in every log line and error from now on. */
export function keepSecret(password: string): string {
  if (password && !secrets.has(password)) remember(secrets, password);
  return password;
}

/** As `keepSecret`, for a password from a field, of which there may be very many. */
export function keepRecentSecret(password: string): void {
  if (!password || secrets.has(password) || recent.has(password)) return;
  remember(recent, password);
  for (const oldest of recent) {
    if (recent.size <= MOST_RECENT) break;
    recent.delete(oldest);
    if (hasPieces(oldest)) pieces.delete(oldest);
  }
}

export const knownSecrets = () => [...secrets, ...recent];

export function forgetSecrets(): void {
  secrets.clear();
  recent.clear();
  pieces.clear();
}

export const HIDDEN = "••••";
/** Hiding every `1` or `test` would garble counts and names, and so give the password away. */
const SHORT = 6;
/** A single word or number, which ordinary data may contain by chance. */
const ORDINARY = /^(?:\p{L}{1,11}|\d+)$/u;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const LABEL = /(?:(?:pass(?:word|wd|phrase)?|pwd|secret|token|api_?key)["']?\s*[=:]|identified by|bearer)\s*["']?$/i;
const LABEL_CHARACTERS = 40;
const IN_ADDRESS = /(:\/\/[^\s/:@]*:)(?!\$\{)[^\s/]+@/g;

function hide(text: string, lists: Iterable<string>[], isData: boolean): string {
  const present: string[] = [];
  const distinctive: string[] = [];
  for (const list of lists) {
    for (const password of list) {
      if (text.includes(password)) present.push(password);
      if (password.length >= SHORT && !ORDINARY.test(password)) distinctive.push(password);
    }
  }
  text = replaceEncoded(text, distinctive, HIDDEN);
  // One password may be part of another, whose rest would then show.
  for (const password of present.sort((one, other) => other.length - one.length)) {
    const short = password.length < SHORT;
    const ordinary = ORDINARY.test(password);
    text = text.replaceAll(password, (match, at: number, whole: string) => {
      if (!short && !ordinary) return HIDDEN;
      const before = whole.slice(Math.max(0, at - LABEL_CHARACTERS), at);
      const after = whole[at + match.length] ?? "";
      if (WORD_CHARACTER.test(before.slice(-1) + after)) return match;
      return !(short || isData) || LABEL.test(before) ? HIDDEN : match;
    });
  }
  return text.includes("://") ? text.replace(IN_ADDRESS, `$1${HIDDEN}@`) : text;
}

/** Hides whole passwords. A short one is hidden only where it stands as one: in an address, or after `password=`. */
export const redactWhole = (text: string) => hide(text, [secrets, recent], false);

/** A message without passwords, or pieces of them. */
export const redact = (text: string) => pieces.replaceIn(redactWhole(text), HIDDEN);

const QUOTED_CHARACTERS = 300;

/** The start of what a server or program said, on one line. Passwords are hidden first, as a cut one would not be known. */
export const quoted = (text: string, characters = QUOTED_CHARACTERS) =>
  redact(text.slice(0, 2 ** 16))
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, characters);

export const holdsAny = (text: string, passwords: string[]) => hide(text, [passwords], false) !== text;

/** Hides passwords in a row's value. One that is an ordinary word is hidden only where it is used as a password. */
export const redactValue = (text: string) => hide(text, [secrets, recent], true);

/** A shorter secret might be part of the data by chance, so it is hidden only in a query or as a credential. */
const DISTINCTIVE = 16;
const AS_CREDENTIAL = /(?<=(?:[?&;]|\\u0026)[\w.-]{1,40}=|\b(?:Bearer|Basic) )(?:\\\/|\\u002b|[^\s"'<&#\\])+/gi;

/** Hides one secret in a whole document, in all the spellings that logs hide. */
export function withoutSecret(text: string, secret: string): string {
  if (secret.length < SHORT) return text;
  const spellings = [...new Set(spellingsOf(secret))].filter((each) => each.length >= secret.length);
  const hidden = (stretch: string) =>
    spellings.reduce((rest, each) => rest.replaceAll(each, HIDDEN), replaceEncoded(stretch, spellings, HIDDEN));
  if (secret.length < DISTINCTIVE)
    return ORDINARY.test(secret)
      ? text
      : text.replace(AS_CREDENTIAL, (value) => (hidden(value) === HIDDEN ? HIDDEN : value));
  // Decoding is slow, so it is done only on the stretches that are long enough to hold the secret.
  const ends = ['"', "<", "\n", " "].filter((each) => !secret.includes(each)).join("");
  return text.replace(new RegExp(`[^${ends}]{${secret.length}}[^${ends}]*`, "g"), hidden);
}
