import { SettingError, withFixes } from "../../../base/errors.ts";
import { looksLikeNumber } from "../detection/detect-number.ts";
import { isUsualHeading } from "../detection/heading-words.ts";
import { headsValues, isWordedAsHeader } from "../tables/find-header.ts";
import { rowWithNames } from "../tables/find-table.ts";
import { isComment, quoteRow } from "../tables/sample-row.ts";
import type { TablePlace } from "../tables/table-messages.ts";
import type { InputSettings } from "./input-settings.ts";
import type { Survey } from "./survey.ts";

/**
 * Whether the separator that fits best separates nothing: below a lone heading it may be part of the values, as in
 * `1,5`, `Smith, John` or `late;damaged`. Throws if the first line could as well be a title.
 */
function isOneColumn(
  { rows, separator }: Survey,
  settings: InputSettings,
  wanted: readonly string[],
  place: TablePlace,
) {
  const [first] = rows;
  const split = rows.findIndex(({ cells }) => cells.length > 1);
  if (split < 0) return rows.length > 1;
  if (split === 0 || isComment(first) || rows.slice(0, split).some((row) => row.beforeGap)) return false;
  if (rowWithNames(rows.slice(split), wanted).matches > 0) return false;
  if (rowWithNames([first], wanted).matches > 0) return true;
  const below = rows.slice(split);
  const areAlike = below.length > 1 && below.every(({ cells }) => cells.length === below[0].cells.length);
  const isHeaded = below[1]?.cells.length > 1 && (headsValues(rows, split) || isWordedAsHeader(rows, split));
  const areNumbers = below.every(({ cells }) => cells.length === 1 || looksLikeNumber(cells.join(separator)));
  if (isHeaded) return false;
  if (areNumbers && settings.decimalMark) return settings.decimalMark === "comma";
  if (separator === ", " || isUsualHeading(first.cells[0] ?? "")) return true;
  if (!areAlike)
    return (
      areNumbers || below.filter(({ cells }) => cells.length === 1).length * 3 >= below.length || below.length === 1
    );
  if (split > 1 && areNumbers && looksLikeNumber(rows[1].cells[0] ?? "")) return true;
  const cause = "could be the heading of one column, or a title above several";
  const message = `${place.label} line ${first.number}: ${quoteRow(first)} ${cause}. Set Separator, or ${place.startSetting}`;
  throw withFixes(new SettingError("separator", message), [
    { label: "It is a title", settings: { separator, ...place.startAt(below[0].number) } },
    { label: "It heads one column", settings: { separator: "" } },
  ]);
}

/** Whether every row has a value in single quotes, and none is in double ones. */
function hasSingleQuotes({ rows }: Survey, bytes: Buffer): boolean {
  const body = rows.slice(1);
  return body.length > 1 && body.every(({ text }) => /(^|[,;|\t])'.*'([,;|\t]|$)/.test(text)) && !bytes.includes('"');
}

/** The first rows of a file whose separator is not set, cut by the separator and the quote that it seems to have. */
export function detectDialect(
  surveyBy: (dialect: { separator?: string; quote?: string }) => Survey,
  bytes: Buffer,
  settings: InputSettings,
  wanted: readonly string[],
  place: TablePlace,
): Survey {
  const likeliest = surveyBy({});
  if (settings.quote === '"' && hasSingleQuotes(likeliest, bytes)) {
    const single = surveyBy({ quote: "'" });
    if (single.rows.length === likeliest.rows.length && !single.rows.some(({ faulty }) => faulty)) return single;
  }
  const mayBeOne = settings.header !== false && settings.fields.length <= 1;
  return mayBeOne && isOneColumn(likeliest, settings, wanted, place) ? surveyBy({ separator: "" }) : likeliest;
}
