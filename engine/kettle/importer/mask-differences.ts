import { LANGUAGES_AS_IN_JAVA } from "../conversion/date-names.ts";
import type { XmlNode } from "../mapping/xml.ts";

const WEEK_YEAR = /YY+[-./ ]?M+[-./ ]?d+|[dM]+[-./ ]?[dM]+[-./ ]?YY+/;
const LANGUAGE_IN_SCRIPT = /date2str\(.*(?:MMM|E)[^"']*["']\s*,\s*["']([a-z]{2})\b/g;

/** Where a step's date masks give something else in Kettle. */
export function maskDifferences(step: XmlNode, type: string): string[] {
  const masks: string[] = [];
  const scripts: string[] = [];
  const locales: string[] = [];
  step.forEachText(({ name, content }) => {
    if (name === "date_format_locale") locales.push(...(/^[a-z]{2}/.exec(content) ?? []));
    else if (/format|mask/.test(name)) masks.push(content);
    else if (name.endsWith("script")) scripts.push(content);
  });
  // Writing by such a mask is the same in both.
  const reading = /output|writer/i.test(type)
    ? []
    : [...masks, ...scripts.filter((text) => /str2date|\.parse\(/.test(text))];
  const weekYears = reading.flatMap((text) => WEEK_YEAR.exec(text)?.[0] ?? []);
  const writesNames = type === "SelectValues" && masks.some((mask) => /MMM|EE/.test(mask));
  const languages = [
    ...(writesNames ? locales : []),
    ...scripts.flatMap((text) => [...text.matchAll(LANGUAGE_IN_SCRIPT)].map(([, language]) => language)),
  ].filter((language) => !LANGUAGES_AS_IN_JAVA.includes(language));
  const reasons = [
    ...weekYears.map(
      (mask) =>
        `Text that is read by the mask ${mask} keeps its day, where Kettle gives the start of the year's first week`,
    ),
    ...languages.map(
      (language) =>
        `Months and days in the language "${language}" may be capitalised or shortened otherwise than in Kettle`,
    ),
  ];
  return [...new Set(reasons)];
}
