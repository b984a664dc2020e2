import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import { onFirstUse } from "../../base/on-first-use.ts";

const entities = onFirstUse<typeof import("entities")>("entities");

const GREEK =
  "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi Rho Sigma Tau Upsilon Phi Chi Psi Omega";
const ACCENTED =
  "Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve " +
  "Oacute Ocirc Otilde Ouml Oslash Ugrave Uacute Ucirc Uuml Yacute THORN OElig Scaron Yuml";
const SIGNS =
  "quot amp lt gt nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 " +
  "acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest times szlig divide fnof sigmaf thetasym upsih " +
  "piv bull hellip prime Prime oline frasl weierp image real trade alefsym larr uarr rarr darr harr crarr lArr uArr rArr " +
  "dArr hArr forall part exist empty nabla isin notin ni prod sum minus lowast radic prop infin ang and or cap cup int " +
  "there4 sim cong asymp ne equiv le ge sub sup sube supe oplus otimes perp sdot lceil rceil lfloor rfloor loz spades clubs " +
  "hearts diams circ tilde ensp emsp thinsp zwnj zwj lrm rlm ndash mdash lsquo rsquo sbquo ldquo rdquo bdquo dagger Dagger " +
  "permil lsaquo rsaquo euro";

let html4Entities: Map<string, string> | undefined;

function html4Entity(character: string): string | undefined {
  html4Entities ??= new Map(
    [GREEK, GREEK.toLowerCase(), ACCENTED, ACCENTED.toLowerCase(), SIGNS]
      .flatMap((names) => names.split(" "))
      .map((name) => [entities().decodeHTML(`&${name};`), `&${name};`]),
  );
  return html4Entities.get(character);
}

const numbered = (character: string) => `&#${character.codePointAt(0)};`;

type Rules = Pick<ConversionRules, "markupEscapes">;

export function escapeXml(text: string, { markupEscapes }: Rules): string {
  const escaped = entities().escapeUTF8(text);
  return markupEscapes === "html4" ? escaped.replace(/\P{ASCII}/gu, numbered) : escaped;
}

export function escapeHtml(text: string, { markupEscapes }: Rules): string {
  if (markupEscapes === "html5") return entities().encodeNonAsciiHTML(text);
  return text.replace(/["&<>\P{ASCII}]/gu, (character) => html4Entity(character) ?? numbered(character));
}

export const unescapeXml = (text: string) => entities().decodeXML(text);
export const unescapeHtml = (text: string) => entities().decodeHTML(text);
