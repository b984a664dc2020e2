const secrets = new Set<string>();

/** Notes a password, so that this process hides it in every log line and error from now on. */
export function keepSecret(password: string): string {
  if (password) secrets.add(password).add(encodeURIComponent(password.toWellFormed()));
  return password;
}

export const knownSecrets = () => [...secrets];

export const forgetSecrets = () => secrets.clear();

const HIDDEN = "••••";
/** Hiding every `1` or `test` would garble counts and names, and so give the password away. */
const SHORT = 6;
/** One word or number, as data may well hold by chance. */
const ORDINARY = /^(?:\p{L}{1,11}|\d+)$/u;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const LABEL = /(?:(?:pass(?:word|wd|phrase)?|pwd|secret|token|api_?key)["']?\s*[=:]|identified by|bearer)\s*["']?$/i;
const LABEL_CHARACTERS = 40;
const IN_ADDRESS = /(:\/\/[^\s/:@]*:)(?!\$\{)[^\s/]+@/g;

function hide(text: string, passwords: Iterable<string>, isData: boolean): string {
  for (const password of passwords) {
    if (!text.includes(password)) continue;
    const [short, ordinary] = [password.length < SHORT, ORDINARY.test(password)];
    text = text.replaceAll(password, (match, at: number, whole: string) => {
      if (!short && !ordinary) return HIDDEN;
      const [before, after] = [whole.slice(Math.max(0, at - LABEL_CHARACTERS), at), whole[at + match.length] ?? ""];
      if (WORD_CHARACTER.test(before.slice(-1) + after)) return match;
      return !(short || isData) || LABEL.test(before) ? HIDDEN : match;
    });
  }
  return text.includes("://") ? text.replace(IN_ADDRESS, `$1${HIDDEN}@`) : text;
}

/** A message without passwords. A short one is hidden only where it stands as one: in an address, or after `password=`. */
export const redact = (text: string) => hide(text, secrets, false);

export const holdsAny = (text: string, passwords: string[]) => hide(text, passwords, false) !== text;

/** The same for a row's value, where a password that is an ordinary word counts as short. */
export const redactValue = (text: string) => hide(text, secrets, true);
