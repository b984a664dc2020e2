import type { Field } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import { quoteField } from "../../../compute/expression/references.ts";
import { detectFields } from "../../../connectors/formats/detection/detect-type.ts";
import { textLiteral } from "./literals.ts";

// The expressions from which a formula for typed examples is put together.

/** The less it costs, the likelier it is to be what was meant, and to hold for other rows. */
export interface Piece {
  expression: string;
  cost: number;
}

const MOST_SEPARATORS = 5;
const MOST_PARTS = 6;
const FARTHEST = 12;

const piece = (cost: number, expression: string): Piece => ({ cost, expression });
const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);
const signsIn = (texts: string[]) =>
  [...new Set(texts.flatMap((text) => text.match(/[^\p{L}\p{M}\p{N}]/gu) ?? []))].slice(0, MOST_SEPARATORS);

const dateMasks = [
  ...["yyyy-MM-dd", "dd/MM/yyyy", "MM/dd/yyyy", "dd.MM.yyyy", "yyyyMMdd", "yyyy-MM", "d MMMM yyyy", "MMMM yyyy"],
  ...["yyyy", "MM", "dd", "MMMM", "MMM", "EEEE", "EEE", "yy", "M", "d", "HH:mm", "HH:mm:ss", "HH", "mm"],
];

const ofDate = (date: string, cost: number) => [
  ...["year", "month", "day", "quarter"].map((part, at) => piece(cost + 1 + at / 100, `${part}(${date})`)),
  ...dateMasks.map((mask, at) => piece(cost + 1.1 + at / 100, `to_text(${date}, '${mask}')`)),
];

function aroundSign(text: string, sign: string, values: string[]): Piece[] {
  const separator = textLiteral(sign);
  const escaped = /[\\^$.*+?()[\]{}|&-]/.test(sign) ? `\\${sign}` : sign;
  const matching = (pattern: string) => `regex_extract(${text}, ${textLiteral(pattern)}, 1)`;
  const parts = Math.min(MOST_PARTS, Math.max(...values.map((value) => value.split(sign).length)));
  return [
    ...upTo(parts).map((part) => piece(1.5 + part / 10, `split_part(${text}, ${separator}, ${part})`)),
    piece(1.85, matching(`([^${escaped}]*)$`)),
    piece(2.2, matching(`${escaped}(.*)`)),
    piece(2.2, matching(`(.*)${escaped}`)),
  ];
}

function ofText(text: string, values: string[], results: string[]): Piece[] {
  const signs = signsIn(values);
  const longest = Math.min(FARTHEST, Math.max(...values.map((value) => value.length)));
  const lengths = [...new Set(results.map((result) => result.length))];
  const withinParts = signs.flatMap((outer) =>
    [1, 2].flatMap((part) =>
      signs
        .filter((inner) => inner !== outer)
        .flatMap((inner) =>
          [1, 2].map((innerPart) => {
            const whole = `split_part(${text}, ${textLiteral(outer)}, ${part})`;
            return piece(2.6, `split_part(${whole}, ${textLiteral(inner)}, ${innerPart})`);
          }),
        ),
    ),
  );
  return [
    ...signs.flatMap((sign) => aroundSign(text, sign, values)),
    ...withinParts,
    piece(1.9, `only_digits(${text})`),
    piece(2, `remove_digits(${text})`),
    piece(2, `remove_accents(${text})`),
    piece(2.1, `regex_extract(${text}, '\\d+')`),
    piece(2.2, `regex_extract(${text}, '\\d+[.,]\\d+|\\d+')`),
    piece(2.2, `regex_extract(${text}, '\\p{L}+')`),
    piece(2.1, `trim_left(${text}, '0')`),
    piece(2.3, `regex_replace(trim(${text}), '\\s+', ' ')`),
    ...signs.flatMap((sign) =>
      ["", ...signsIn(results)]
        .filter((by) => by !== sign)
        .map((by) => piece(2, `replace(${text}, ${textLiteral(sign)}, ${textLiteral(by)})`)),
    ),
    ...lengths.map((length) => piece(2, `pad_left(${text}, ${length}, '0')`)),
    ...upTo(longest).flatMap((count) => [
      piece(2.4, `left(${text}, ${count})`),
      piece(2.5, `right(${text}, ${count})`),
      piece(2.7, `substring(${text}, ${count + 1})`),
      ...upTo(4).map((length) => piece(3.2, `substring(${text}, ${count + 1}, ${length + 1})`)),
    ]),
  ];
}

/** Text that holds dates, read in each way that fits it. */
function asDates(name: string, values: string[]): Piece[] {
  return (["day-first", "month-first"] as const).flatMap((dateOrder) => {
    const [{ type, mask }] = detectFields([name], [values], { dateOrder }).fields;
    if (!isTemporal(type)) return [];
    const date = `to_${type}(${quoteField(name)}${mask ? `, ${textLiteral(mask)}` : ""})`;
    return [piece(1.2, date), ...ofDate(date, 1.2)];
  });
}

/** What may be taken from a field that has these values in the examples. */
export function piecesOf({ name, type }: Field, values: string[], results: string[]): Piece[] {
  const field = quoteField(name);
  const own = piece(1, field);
  if (type === "text") return [own, ...ofText(field, values, results), ...asDates(name, values)];
  if (isTemporal(type)) return [own, ...ofDate(field, 0.5)];
  if (!isNumeric(type)) return [own];
  const masks = ["0.00", "#,##0", "#,##0.00", "0.0", "0%", ...upTo(7).map((more) => "0".repeat(more + 1))];
  const cuts = upTo(4).flatMap((count) => ["left", "right"].map((end) => `${end}(to_text(${field}), ${count})`));
  return [
    own,
    ...[`round(${field})`, `round(${field}, 1)`, `round(${field}, 2)`].map((text) => piece(1.5, text)),
    ...["floor", "ceiling", "abs"].map((call) => piece(1.8, `${call}(${field})`)),
    ...masks.map((mask) => piece(2, `to_text(${field}, '${mask}')`)),
    ...cuts.map((text) => piece(3, text)),
  ];
}

/** A piece of text in other letter case, trimmed, or cut to its first letter. */
export function variantsOf({ expression, cost }: Piece): Piece[] {
  const cased = ({ expression: text, cost: base }: Piece) => [
    piece(base, text),
    ...["upper", "lower", "proper"].map((call) => piece(base + 0.4, `${call}(${text})`)),
  ];
  const trimmed = `trim(${expression})`;
  return [
    piece(cost, expression),
    piece(cost + 0.3, trimmed),
    piece(cost + 1, `left(${expression}, 1)`),
    piece(cost + 1.3, `left(${trimmed}, 1)`),
  ].flatMap(cased);
}

/** Sums and products of fields, and with the constant that the first example implies. */
export function calculations(fields: Field[], firstValues: number[], firstResult: number): Piece[] {
  const short = (number: number) => {
    const text = String(Number(number.toPrecision(10)));
    return /^-?\d{1,7}(\.\d{1,4})?$/.test(text) && text !== "0" && text !== "1" ? [text] : [];
  };
  const plain = fields.flatMap((one, at) => {
    const field = quoteField(one.name);
    const value = firstValues[at];
    const others = fields.filter((other) => other !== one).map(({ name }) => quoteField(name));
    return [
      ...others.flatMap((other) => ["*", "+", "-", "/"].map((sign) => piece(2.2, `${field} ${sign} ${other}`))),
      ...short(firstResult / value).map((factor) => piece(2.4, `${field} * ${factor}`)),
      ...short(value / firstResult).map((divisor) => piece(2.5, `${field} / ${divisor}`)),
      ...short(Math.abs(firstResult - value)).map((by) =>
        piece(2.6, `${field} ${firstResult < value ? "-" : "+"} ${by}`),
      ),
    ];
  });
  const rounded = ({ expression, cost }: Piece) =>
    [0, 1, 2].map((to) => piece(cost + 0.6, `round(${expression}, ${to})`));
  return [...plain, ...plain.flatMap(rounded)];
}
