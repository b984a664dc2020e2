import type { ProposedFormula, TypedExample } from "../../../../shared/api/transform.ts";
import type { Field, JsonValue } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { SettingError } from "../../../base/errors.ts";
import { asTextTerm } from "../../../compute/expression/coerce.ts";
import { compileExpression } from "../../../compute/expression/compile.ts";
import { quoteField } from "../../../compute/expression/references.ts";
import type { Scope } from "../../../compute/expression/term.ts";
import type { Batch } from "../../../data/batch.ts";
import { asText } from "../../../data/column.ts";
import { batchFromJson } from "../../../data/json.ts";
import { withoutMark } from "../sample-step.ts";
import type { SampleTable } from "../sample-table.ts";
import { textLiteral } from "./literals.ts";
import type { Piece } from "./pieces.ts";
import { calculations, piecesOf, variantsOf } from "./pieces.ts";

const MOST_FIELDS = 24;
const MOST_NUMBER_FIELDS = 8;
const MOST_PROPOSALS = 3;
const MOST_SEARCHES = 40;
const LONGEST_RESULT = 300;
const TRIED_ROWS = 1000;
/** What it costs to use a field that was not chosen. */
const OTHER_FIELD = 0.5;
/** A formula that costs this much more than the best is a coincidence. */
const MOST_EXTRA_COST = 1.5;

type Results = ProposedFormula["results"];
/** A piece with its text in each example. A constant has no `field`. */
type Fitting = Piece & { texts: string[]; field?: string };

/** The first characters that all the results go on with, as constants. Letters and digits more likely come from a field. */
function constantsAt(results: string[], places: number[]): Fitting[] {
  const found: Fitting[] = [];
  let text = "";
  let cost = 0.3;
  for (const character of results[0].slice(places[0])) {
    text += character;
    if (results.some((result, at) => !result.startsWith(text, places[at]))) break;
    cost += /[\p{L}\p{N}]/u.test(character) ? (results.length > 1 ? 0.7 : 1.5) : 0.05;
    found.push({ expression: textLiteral(text), cost, texts: results.map(() => text) });
  }
  return found;
}

/** The cheapest pieces that, one after another, spell every result: a shortest path over the places in the results. */
function cheapestChain(pieces: Fitting[], results: string[]): Fitting[] | undefined {
  const open = new Map([["", { places: results.map(() => 0), cost: 0, chain: [] as Fitting[] }]]);
  const settled = new Set<string>();
  while (open.size > 0) {
    const [key, { places, cost, chain }] = [...open].reduce((one, other) =>
      other[1].cost < one[1].cost ? other : one,
    );
    open.delete(key);
    settled.add(key);
    if (places.every((place, at) => place === results[at].length)) return chain;
    const fitting = pieces.filter(({ texts }) => texts.every((text, at) => results[at].startsWith(text, places[at])));
    for (const next of [...fitting, ...constantsAt(results, places)]) {
      const reached = places.map((place, at) => place + next.texts[at].length);
      const known = open.get(reached.join());
      if (!settled.has(reached.join()) && (!known || cost + next.cost < known.cost))
        open.set(reached.join(), { places: reached, cost: cost + next.cost, chain: [...chain, next] });
    }
  }
  return undefined;
}

/** The best chain, and those that do without one of its pieces. */
function chains(pieces: Fitting[], results: string[]): Piece[] {
  const found: Piece[] = [];
  const choices = [pieces];
  for (const allowed of choices) {
    const chain = cheapestChain(allowed, results);
    const used = chain?.filter(({ field }) => field !== undefined) ?? [];
    if (!chain || used.length === 0) continue;
    const cost = chain.reduce((sum, each) => sum + each.cost, 0);
    // From one field, null gives null and not just the fixed text. From several, one null must not take the others along.
    const needsAll = used.every(({ field, texts }) => field === used[0].field && texts.every(Boolean));
    found.push({ expression: chain.map(({ expression }) => expression).join(needsAll ? " || " : " & "), cost });
    if (choices.length < MOST_SEARCHES && cost <= found[0].cost + MOST_EXTRA_COST)
      choices.push(...used.map((without) => allowed.filter((each) => each !== without)));
  }
  return found;
}

/** Every candidate is worked out by the engine itself, so a proposal gives in a run what it shows here. */
export function proposeFormulas(
  table: SampleTable,
  chosen: string[],
  examples: TypedExample[],
  rows: JsonValue[][],
  scope: Scope,
): ProposedFormula[] {
  const fields = table.fields.map(withoutMark);
  const results = examples.map(({ result }) => result);
  if (results.some(({ length }) => length > LONGEST_RESULT))
    throw new Error(`An example may have up to ${LONGEST_RESULT} characters`);
  if (examples.length === 0) return [];
  function evaluate(expression: string, batch: Batch): Results | undefined {
    try {
      const failed = new Set<number>();
      const term = compileExpression(expression, fields, scope, [], (found) => asTextTerm(found, scope));
      const { strings } = asText(term.evaluate(batch, (row) => void failed.add(row)));
      return strings.map((text, row) => (failed.has(row) ? undefined : text));
    } catch (error) {
      if (error instanceof SettingError) return undefined;
      throw error;
    }
  }
  const typed = batchFromJson(
    examples.map(({ values }) => values),
    fields,
  );
  function textsOf(expression: string): string[] | undefined {
    const texts = evaluate(expression, typed);
    return texts?.some(Boolean) && !texts.includes(undefined) ? texts.map((text) => text ?? "") : undefined;
  }
  const isChosen = ({ name }: Field) => chosen.includes(name);
  const sources = [...fields.filter(isChosen), ...fields.filter((field) => !isChosen(field))]
    .filter(({ type }) => type !== "binary")
    .slice(0, MOST_FIELDS);

  const lowered = results.map((result) => result.toLowerCase());
  const mayFit = (texts: string[]) =>
    texts.every((text, at) => lowered[at].includes(text.trim().slice(0, 1).toLowerCase()));
  const pieces = sources.flatMap((field) =>
    piecesOf(field, textsOf(quoteField(field.name)) ?? [""], results)
      .filter(({ expression }) => mayFit(textsOf(expression) ?? ["\0"]))
      .flatMap(variantsOf)
      .flatMap(({ expression, cost }): Fitting[] => {
        const texts = textsOf(expression);
        if (!texts?.every((text, at) => results[at].includes(text))) return [];
        return [{ expression, texts, field: field.name, cost: cost + (isChosen(field) ? 0 : OTHER_FIELD) }];
      }),
  );

  function calculated(): Piece[] {
    if (!results.every((result) => /^-?\d+(\.\d+)?$/.test(result))) return [];
    const numbers = sources.filter(({ type }) => isNumeric(type)).slice(0, MOST_NUMBER_FIELDS);
    const firstValues = numbers.map((field) => Number(examples[0].values[fields.indexOf(field)]));
    return calculations(numbers, firstValues, Number(results[0])).filter(({ expression }) =>
      textsOf(expression)?.every((text, at) => text !== "" && Number(text) === Number(results[at])),
    );
  }

  const candidates = [...chains(pieces, results), ...calculated()].sort((one, other) => one.cost - other.cost);
  const shown = batchFromJson(rows, fields);
  const sample = table.batches[0]?.slice(0, TRIED_ROWS) ?? shown;
  const proposals = new Map<string, ProposedFormula>();
  for (const { expression, cost } of candidates) {
    if (cost > candidates[0].cost + MOST_EXTRA_COST || proposals.size === MOST_PROPOSALS) break;
    const all = evaluate(expression, sample);
    // Another formula is worth showing only if it gives something else.
    if (!all || proposals.has(JSON.stringify(all))) continue;
    proposals.set(JSON.stringify(all), {
      expression,
      results: evaluate(expression, shown) ?? [],
      tried: all.length,
      failures: all.filter((text) => text === undefined).length,
      blanks: all.filter((text) => text === null || text === "").length,
    });
  }
  return [...proposals.values()];
}
