import { withPlainRules } from "../../shared/conversion-rules.ts";
import type { Field, Spelling } from "../../shared/fields.ts";
import { isNumeric } from "../../shared/fields.ts";
import type { Settings } from "../../shared/flow.ts";
import type { Failure } from "../../shared/run.ts";
import { NumberColumn } from "../data/number-column.ts";
import type { NumberType } from "../data/number-column.ts";
import type { SpellingConventions } from "../data/spelling.ts";
import { byteReader, spellingOf } from "../data/spelling.ts";
import type { Remedy } from "./step.ts";

interface Candidate {
  shown: string;
  message: string;
  spelling: Spelling;
}

const MOST_REMEDIES = 3;
const MOST_SAMPLES = 500;

function numberCandidates(samples: string[]): Candidate[] {
  const hasPoints = samples.some((sample) => sample.includes("."));
  const hasCommas = samples.some((sample) => /,\d{3}/.test(sample));
  const marks = [hasPoints && "a decimal point", hasCommas && "commas between thousands"].filter(Boolean);
  const symbols = [
    [".", ",", `use ${marks.join(", and ") || "a decimal point"}`],
    [",", ".", "use a decimal comma"],
    [",", " ", "use a decimal comma, and spaces between thousands"],
    [".", " ", "use spaces between thousands"],
    [".", "'", "use apostrophes between thousands"],
  ];
  const quoted = (text: string) => (text ? `'${text}'` : "");
  const currencies = samples.flatMap((sample) => {
    const [, before, after] =
      /^-?((?:\p{Sc}|[A-Z]{3})\s?)?-?[\d.,' ]*\d(\s?(?:\p{Sc}|[A-Z]{3}))?$/u.exec(sample.trim()) ?? [];
    return before || after ? [`${quoted(before)}N${quoted(after)}`] : [];
  });
  const shapes = [
    ["N", ""],
    ...[...new Set(currencies)].slice(0, 5).map((shape) => [shape, "have a currency sign"]),
    ["N;(N)", "have brackets for a minus sign"],
    ["N;N-", "have the minus sign at the end"],
    ["N%", "are percentages"],
  ];
  return shapes.flatMap(([shape, about]) =>
    symbols.map(([decimalSymbol, groupingSymbol, message]) => {
      const filled = (digits: string, bare = false) =>
        shape.replace(/'[^']*'|N/g, (part) => (part === "N" ? digits : bare ? part.slice(1, -1) : part));
      return {
        shown: filled(`#${groupingSymbol}##0${decimalSymbol}00`, true),
        message: about || message,
        spelling: { mask: filled("#,##0.00"), decimalSymbol, groupingSymbol },
      };
    }),
  );
}

function timeCandidates(): Candidate[] {
  const days = [
    ...[
      "yyyy-MM-dd",
      "yyyy/MM/dd",
      "yyyy.MM.dd",
      "yyyyMMdd",
      "dd.MM.yyyy",
      "dd/MM/yyyy",
      "MM/dd/yyyy",
      "dd-MM-yyyy",
      "MM-dd-yyyy",
    ],
    ...["d MMM yyyy", "dd-MMM-yyyy", "MMM d, yyyy", "dd.MM.yy", "dd/MM/yy", "MM/dd/yy", "dd-MMM-yy"],
  ];
  const clocks = [
    "",
    " HH:mm",
    " HH:mm:ss",
    " HH:mm:ss.SSS",
    " h:mm a",
    " h:mm:ss a",
    "'T'HH:mm:ss",
    "'T'HH:mm:ssXXX",
    "'T'HH:mm:ss.SSSXXX",
  ];
  return days.flatMap((day) =>
    clocks.map((clock) => ({
      shown: day + clock,
      message: `are written as ${day + clock}`,
      spelling: { mask: day + clock },
    })),
  );
}

function candidatesFor(field: Field, samples: string[]): Candidate[] {
  const spaces = {
    shown: "spaces around it",
    message: "have spaces around them",
    spelling: { ...spellingOf(field), ignoreSpaces: true },
  };
  if (isNumeric(field.type)) return [spaces, ...numberCandidates(samples)];
  if (field.type !== "boolean") return [spaces, ...timeCandidates()];
  const pairs = [
    "true;false",
    "yes;no",
    "Y;N",
    "1;0",
    "on;off",
    "ja;nein",
    "oui;non",
    "sí;no",
    "sim;não",
    "S;N",
    "J;N",
  ];
  return [
    spaces,
    ...pairs.map((mask) => ({
      shown: mask,
      message: `are written as ${mask.replace(";", " or ")}`,
      spelling: { mask },
    })),
  ];
}

/**
 * Spellings that would read text which `field` refused, best first. Where day and month could be either way round,
 * both are offered. `withAlsoAccept` makes the step's new settings from the field's new list.
 */
export function spellingRemedies(
  field: Field,
  failures: Failure[],
  conventions: SpellingConventions,
  withAlsoAccept: (alsoAccept: Spelling[]) => Settings,
): Remedy[] {
  if (field.type === "text" || field.type === "binary") return [];
  const textOf = (failure: Failure) => (failure.field === field.name ? failure.value : undefined);
  const column = new NumberColumn(field.type as NumberType, new Float64Array(1));
  const readOwn = byteReader(field, conventions);
  // A value that the field reads has failed for another cause.
  const isMisspelt = (text: string) => readOwn(Buffer.from(text), 0, Buffer.byteLength(text), column, 0) !== undefined;
  const samples = [...new Set(failures.flatMap((failure) => textOf(failure) ?? []))]
    .slice(0, MOST_SAMPLES)
    .filter(isMisspelt);
  const tried = candidatesFor(field, samples).map((candidate) => {
    const { spelling } = candidate;
    // Loose rules would take 31/12/24 for the year 24, so a candidate must also fit by the strict rules.
    const readers = [conventions, withPlainRules(conventions)]
      .slice(0, spelling.ignoreSpaces ? 1 : 2)
      .map((rules) => byteReader({ name: field.name, type: field.type, locale: field.locale, ...spelling }, rules));
    const read = (text: string) => {
      const bytes = Buffer.from(
        spelling.ignoreSpaces || conventions.surroundingSpaces === "ignore" ? text.trim() : text,
      );
      return readers.some((each) => each(bytes, 0, bytes.length, column, 0)) ? undefined : column.get(0);
    };
    const results = samples.map(read);
    return { ...candidate, read, results, cured: results.filter((result) => result !== undefined).length };
  });
  const offered: typeof tried = [];
  for (const candidate of tried.toSorted((a, b) => b.cured - a.cured)) {
    const addsNothing = ({ results, cured }: (typeof tried)[number]) =>
      candidate.results.every(
        (result, at) =>
          result === undefined || result === results[at] || (cured > candidate.cured && results[at] !== undefined),
      );
    if (candidate.cured > 0 && !offered.some(addsNothing)) offered.push(candidate);
  }
  return offered.slice(0, MOST_REMEDIES).map(({ shown, message, spelling, read }) => ({
    label: `Also accept ${shown}`,
    message,
    settings: withAlsoAccept([...(field.alsoAccept ?? []), spelling]),
    cures: (failure) => textOf(failure) !== undefined && read(textOf(failure)!) !== undefined,
  }));
}
