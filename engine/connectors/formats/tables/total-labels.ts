// The words by which reports mark their totals and other summary rows.
import { isAmount, isWordless } from "./amounts.ts";
import type { Cells } from "./sample-row.ts";
import { isFilled } from "./sample-row.ts";

/** What reports call a total. */
export const TOTAL_WORDS = `total totals subtotal subtotals sub-total grand-total sum totale subtotale totaal subtotaal
  eindtotaal totalt summa summe zwischensumme gesamt gesamtsumme gesamtergebnis ergebnis
  gesamtbetrag endsumme tagessumme monatssumme jahressumme insgesamt sous-total somme suma
  soma razem celkem yhteensä összesen toplam 合計 小計 合计 小计 总计 합계
  итого итог всего`.split(/\s+/);
/** Words that may stand with them and name no group. */
export const TOTAL_QUALIFIERS = ["grand", "sub", "overall", "general", "général", "geral", "generale", "общий"];

const MOST_LABEL_WORDS = 6;
/** A label is looked for in this many of a row's first cells that hold anything. */
export const LABEL_CELLS = 3;

const TOTAL_STEM = new RegExp(TOTAL_WORDS.join("|"), "i");
export const TOTAL_WORD = new RegExp(`(?<!\\p{L})(${TOTAL_WORDS.join("|")})(?!\\p{L})`, "iu");

/** No product or firm is called so. */
export const SUBTOTAL = /sub-?tota|sous-total|zwischensumme|小計|小计/i;

/** Labels that data may have too, as `All plans`, so only the numbers beside them make a summary. */
export const SUMMARY = /^\s*\(?((all|alle|tous|toutes|todos|todas|overall)( \p{L}+){0,2}|nett?o?|\*)\)?:?\s*$/iu;
/** What those that name all of a group start with. */
export const ALL_WORDS = ["all", "tous", "todos", "overall"];
export const MEAN = /^\s*(overall|average|avg\.?|mean|durchschnitt|mittelwert|moyenne|promedio|gemiddelde):?\s*$/i;

/** Whether a word for a total stands anywhere in some text. */
export const mentionsTotal = (text: string) => TOTAL_STEM.test(text) && TOTAL_WORD.test(text);

/** `plain` for `Total` or `Grand total:`, and `named` for `North total` or `Total Gas Ltd`, which may be data. */
export function totalLabel(text: string): "plain" | "named" | undefined {
  if (!mentionsTotal(text)) return undefined;
  const words = text.toLowerCase().match(/[\p{L}\d][\p{L}\d_-]*/gu) ?? [];
  const own = words.filter((word) => !TOTAL_QUALIFIERS.includes(word));
  if (own.length > MOST_LABEL_WORDS || ![own[0], own.at(-1)!].some((word) => TOTAL_WORDS.includes(word)))
    return undefined;
  return own.length === 1 ? "plain" : "named";
}

/** What a label has beside its word for a total: `north` of `North total` and of `Total for North`. */
export const groupOf = (text: string) =>
  (text.toLowerCase().match(/[\p{L}\d][\p{L}\d_-]*/gu) ?? [])
    .filter((word) => ![TOTAL_WORDS, TOTAL_QUALIFIERS, ["for", "of", "für"]].some((words) => words.includes(word)))
    .join(" ");

export function labelColumn(cells: Cells): number {
  for (let column = 0, seen = 0; column < cells.length && seen < LABEL_CELLS; column++) {
    const cell = cells[column];
    if (!isFilled(cell)) continue;
    if (totalLabel(cell)) return column;
    seen++;
  }
  return -1;
}

export function hasTotalLabel(cells: Cells): boolean {
  const column = labelColumn(cells);
  return column >= 0 && cells.slice(column + 1).some(isAmount);
}

/** Whether a row of several columns holds `Total` or the like, and nothing else. */
export function isBareLabel(cells: Cells): boolean {
  const filled = cells.filter(isFilled);
  return cells.length > 1 && filled.length === 1 && totalLabel(filled[0]) === "plain";
}

/** The sum so far, at the foot or the head of a page. */
const CARRIED =
  /^\W*((balance|amount|total) )?((carried|brought) (forward|fwd|over|down)|[bc]\/f(wd)?|(seiten)?[üÜ]bertrag|à reporter|riporto|suma y sigue)\b/i;

/** What an account held before or after its rows. */
const BALANCE =
  /^\W*((opening|closing|starting|beginning|ending|previous) balance|(anfangs|end|eröffnungs|schluss|begin|eind)saldo|(alter|neuer) (saldo|kontostand)|solde (initial|final)|(ancien|nouveau) solde|saldo (inicial|iniziale|anterior|finale?))( (as )?(at|of|on|am|per|au))?[\W\d]*$/i;

/** Whether a row starts with `Carried forward` or the like, and has only numbers besides. */
export function isCarriedAlone(cells: Cells): boolean {
  const first = cells.findIndex(isFilled);
  const label = cells[first] ?? "";
  return (CARRIED.test(label) || BALANCE.test(label)) && isWordless(cells, first) && cells.some(isAmount);
}
