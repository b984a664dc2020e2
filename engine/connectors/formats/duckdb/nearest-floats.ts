/*
 * DuckDB's cast of a decimal of more than 15 digits may miss the nearest float, and its cast of text does not. A query's
 * plan shows each such cast, written or implied, with its place in the query. There the decimal is made to go through text.
 */
import { NARROW_DIGITS } from "../../../data/exact.ts";
import type { DecimalSize } from "./decimal-sizes.ts";
import type { Part } from "./query-tree.ts";
import { partsOf } from "./query-tree.ts";
import { describeQuery } from "./results.ts";
import type { Session } from "./session.ts";
import { sqlText } from "./session.ts";

interface SqlType {
  id: string;
  type_info?: { width: number; scale: number };
}

const typeOf = (part: Part) => (part.return_type ?? (part.value as Part | undefined)?.type) as SqlType | undefined;
const isFloat = (type: unknown) => /^(DOUBLE|FLOAT)$/.test((type as SqlType | undefined)?.id ?? "");

/** The scale of a decimal that may have more digits than a float. */
function longScale(part: Part): number | undefined {
  const { id, type_info: size } = typeOf(part) ?? {};
  return id === "DECIMAL" && size!.width > NARROW_DIGITS ? size!.scale : undefined;
}

async function call(session: Session, name: string, text: string): Promise<string> {
  const result = await session.attend((connection) => connection.runAndReadAll(`SELECT ${name}(${sqlText(text)})`));
  return result.getRows()[0][0] as string;
}

/** A number that JavaScript would spell differently becomes an object that has its digits. */
const parsed = (json: string) =>
  JSON.parse(
    json.replace(/"(?:[^"\\]|\\.)*"|-?\d[-+.\de]*/gi, (token) =>
      token.startsWith('"') || String(Number(token)) === token ? token : `{"digits":"${token}"}`,
    ),
  ) as Part;

const asJson = (tree: unknown) => JSON.stringify(tree).replace(/\{"digits":"([^"]+)"\}/g, "$1");

const castTo = (id: string, child: Part): Part => ({
  class: "CAST",
  type: "OPERATOR_CAST",
  alias: child.alias,
  child: { ...child, alias: "" },
  cast_type: { id },
  try_cast: false,
});

/** Numbers expressions, so that those which are written alike get one number. */
function shapes() {
  const byText = new Map<string, number>();
  const known = new Map<Part | undefined, number>([[undefined, -1]]);
  return (part?: Part): number => {
    if (!known.has(part)) {
      const text = JSON.stringify(part, (key, value: unknown) =>
        /^(query_location|alias)$/.test(key) ? undefined : value,
      );
      if (!byText.has(text)) byText.set(text, byText.size);
      known.set(part, byText.get(text)!);
    }
    return known.get(part)!;
  };
}

/** A copy of a tree. `change` gets each expression's copy, the expression itself, and the one around it. */
function mapped(tree: unknown, change: (copy: Part, own: Part, outer?: Part) => Part, outer?: Part): unknown {
  if (Array.isArray(tree)) return tree.map((each) => mapped(each, change, outer));
  if (typeof tree !== "object" || tree === null) return tree;
  const own = tree as Part;
  const around = own.class ? own : own.select_list ? undefined : outer;
  const copy = Object.fromEntries(Object.entries(own).map(([key, value]) => [key, mapped(value, change, around)]));
  return own.class ? change(copy, own, outer) : copy;
}

/** `casts` has the type of float for each place in the query. */
function throughText(tree: Part, casts: Map<unknown, string>): unknown {
  // An expression that GROUP BY or ORDER BY repeats is in the plan only once, and both must stay alike.
  const repeated = new Map<string, string>();
  const shapeOf = shapes();
  const useOf = (own: Part, outer?: Part) => `${shapeOf(own)} ${shapeOf(isFloat(own.cast_type) ? undefined : outer)}`;
  mapped(tree, (copy, own, outer) => {
    const id = casts.get(own.query_location);
    if (id && (outer || isFloat(own.cast_type))) repeated.set(useOf(own, outer), id);
    return copy;
  });
  return mapped(tree, (copy, own, outer) => {
    // A constant such as 2e0 would be spelt as the decimal 2.0.
    if (own.class === "CONSTANT" && isFloat(typeOf(own))) {
      const value = { type: { id: "VARCHAR" }, is_null: false, value: asJson((own.value as Part).value) };
      return castTo("DOUBLE", { ...copy, value });
    }
    const isWritten = isFloat(own.cast_type);
    const id = casts.get(own.query_location) ?? repeated.get(useOf(own, outer));
    if (!id) return copy;
    return isWritten ? { ...copy, child: castTo("VARCHAR", copy.child as Part) } : castTo(id, castTo("VARCHAR", copy));
  });
}

/** The query, spelt so that the long decimals among its constants and its `columns` become their nearest floats. */
export async function withNearestFloats(session: Session, sql: string, columns: DecimalSize[]): Promise<string> {
  const tree = parsed(await call(session, "json_serialize_sql", sql));
  const longScales = [
    ...columns.filter(({ digits }) => digits > NARROW_DIGITS).map(({ scale }) => scale),
    ...partsOf(tree).flatMap((part) => longScale(part) ?? []),
  ];
  if (longScales.length === 0) return sql;
  const castsIn = async (query: string) =>
    partsOf(JSON.parse(await call(session, "json_serialize_plan", query))).filter(
      (part) =>
        part.expression_class === "BOUND_CAST" && isFloat(typeOf(part)) && longScale(part.child as Part) !== undefined,
    );
  const casts = await castsIn(sql);
  if (casts.length === 0) return sql;
  const places = new Map(casts.map((cast) => [cast.query_location, typeOf(cast)!.id]));
  const spelt = await call(session, "json_deserialize_sql", asJson(throughText(tree, places)));
  const typesOf = async (query: string) => (await describeQuery(session, query)).map((column) => column.sql).join();
  const query = (await typesOf(spelt).catch(() => undefined)) === (await typesOf(sql)) ? spelt : sql;
  // All columns are equally wide in DuckDB, so only the scale tells a short one from a long one and what is made of that.
  const isShort = (scale: number) =>
    longScales.every((long) => long > scale) ||
    (!longScales.includes(scale) && columns.some((each) => each.scale === scale));
  if ((await castsIn(query)).every((cast) => isShort(longScale(cast.child as Part)!))) return query;
  throw new Error(
    `A decimal of more than ${NARROW_DIGITS} digits meets a float where its last digits could change, as in USING. ` +
      "Cast it first, as in amount::DOUBLE, or make its field a float",
  );
}
