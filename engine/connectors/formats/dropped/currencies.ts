// A number field drops the sign of its currency, so amounts in two currencies could not be told apart afterwards.
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded } from "./ledger.ts";
import { describeLoaded } from "./ledger.ts";
import type { DropSettings } from "./settings.ts";
import { meaningOf } from "./synonyms.ts";

/** By field, the currency that a file shows. Undefined if it shows none. */
export function currenciesOf(tables: SoundTable[]): Loaded["currencies"] {
  const signs = tables.flatMap(({ currencies }) => Object.entries(currencies));
  return signs.length > 0 ? Object.fromEntries(signs) : undefined;
}

/** Throws if a field has another currency than in the last file that showed one, or in another sheet. */
export function refuseOtherCurrency(tables: SoundTable[], loaded: Loaded[], settings: DropSettings): void {
  const namesCurrency = settings.fields.some(({ name }) => meaningOf(name) === meaningOf("currency"));
  if (settings.otherCurrencies === "load" || namesCurrency) return;
  for (const { table, currencies } of tables) {
    for (const [field, sign] of Object.entries(currencies)) {
      const last = loaded.findLast((each) => each.currencies?.[field]);
      const other = (last?.currencies ?? currenciesOf(tables)!)[field];
      if (other === sign) continue;
      throw new Error(
        `${table.label} has ${field} in ${sign}, and ${last ? describeLoaded(last) : "another sheet"} has it in ${other}. ` +
          "If the currencies are told apart in another way, set otherCurrencies: load",
      );
    }
  }
}
