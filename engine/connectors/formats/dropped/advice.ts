import { dropSettings } from "./settings.ts";

/** Advice that ends a message: its last sentence, or the second choice in that. It names a setting as `Label (key)`. */
const ADVICE = /(?:\. Set(?: Separator, or)?|\. If [a-z ]+, set|, or) [A-Z][a-z ]+ \((\w+)\)[a-z ]*$/;

/** Advice that names no key, and what a drop folder says in its place. */
const REWORDED: [RegExp, string][] = [
  [/(?<=\.(?:json|jsonl|ndjson)\b.*)Set Encoding.*$/i, "JSON must be sent in UTF-8"],
  [/Set Encoding(?= to|,)/, 'Set "Encoding where it is not UTF-8" (otherEncoding)'],
  [
    /Use Excel input, or set Compression$/,
    "A workbook needs its own ending, such as .xlsx, and a zip must be unpacked",
  ],
  [/\. If it may be, turn on "Skip empty files"/, ""],
  [/Set Rows(, or list the fields)?(?! of)/, 'Set "Rows in JSON" (rows)'],
];

/** The readers advise on the settings of Text file input and Excel input, most of which a drop folder lacks. */
export const withOwnAdvice = (message: string) =>
  REWORDED.reduce(
    (text, [advice, own]) => text.replace(advice, own),
    message.replace(ADVICE, (advice, key) => (key in dropSettings.shape ? advice : "")),
  );

const namesSetting = (sentence: string) =>
  sentence.startsWith("Set ") || sentence.match(/\b[a-z]+[A-Z]\w+/g)?.some((word) => word in dropSettings.shape);

/** A failure's detail, unless it is advice on a setting. */
export const detailForSender = (detail?: string) => (/(^|, or |; )set /.test(detail ?? "") ? undefined : detail);

/** A message for the sender of a file, who cannot change the flow. */
export const withoutSettings = (message: string) =>
  message
    .replace(", or load with Insert or update", "")
    .split(/(?<=\.) (?=[A-Z])/)
    .filter((sentence, at) => at === 0 || !namesSetting(sentence))
    .join(" ");
