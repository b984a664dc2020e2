import { withCommentsOf } from "./comments.ts";
import { loadValue } from "../yaml.ts";
import { Patcher } from "./patcher.ts";
import { Source } from "./source.ts";

const BYTE_ORDER_MARK = "\ufeff";

/** Gives the text that Samovar would write for what a file means. */
export type Normalise = (text: string) => string | Promise<string>;

/** The first of these leaves defaults that the file spells out. The second also brings an older format up to date. */
function* patches(earlier: string, normal: string, text: string): Generator<() => string> {
  const [written, after] = [earlier, text].map(loadValue);
  let source: Source | undefined;
  for (const before of [loadValue(normal), written]) {
    for (const quotesLines of [false, true])
      yield () => new Patcher((source ??= new Source(earlier)), quotesLines).patch({ written, before, after });
  }
}

/** A stored file with only the changes that make it mean `text`, or nothing if none are found that do. */
export async function patched(stored: string, text: string, normalise: Normalise): Promise<string | undefined> {
  const mark = stored.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const earlier = stored.slice(mark.length);
  const attempt = async <Result>(work: () => Result | Promise<Result>) =>
    Promise.resolve()
      .then(work)
      .catch(() => undefined);
  const normal = await attempt(() => normalise(earlier));
  if (normal === undefined) return undefined;
  // An upgrade may put keys in another order than reading them does.
  const meant: unknown[] = [text, await normalise(text)];
  if (meant.includes(normal)) return stored;
  for (const patch of patches(earlier, normal, text)) {
    const whole = await attempt(patch);
    if (whole === undefined) continue;
    const result = earlier.endsWith("\n") ? whole : whole.replace(/\r?\n$/, "");
    if (meant.includes(await attempt(() => normalise(result)))) return mark + result;
  }
  return undefined;
}

/** What a save writes in place of a stored file. One that is broken, or cannot be patched, gives only its comments. */
export async function textToSave(stored: Uint8Array | undefined, text: string, normalise: Normalise): Promise<string> {
  if (!stored) return text;
  return (await patched(Buffer.from(stored).toString(), text, normalise)) ?? withCommentsOf(stored, text);
}
