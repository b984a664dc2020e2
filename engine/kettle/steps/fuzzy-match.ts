import type { Mappings } from "../mapping/mapping.ts";
import { numberOrVariable } from "../mapping/values.ts";

const measures: Record<string, string | undefined> = {
  levenshtein: "levenshtein",
  dameraulevenshtein: "damerau-levenshtein",
  needlemanwunsch: "levenshtein",
  jaro: "jaro",
  jarowinkler: "jaro-winkler",
  pairsimilarity: "letter-pairs",
  metaphone: "metaphone",
  doublemataphone: "double-metaphone",
  doublemetaphone: "double-metaphone",
  soundex: "soundex",
  refinedsoundex: "refined-soundex",
};

const modes: Record<string, string | undefined> = { closest: "best", all_rows: "rows", all_concat: "list" };

export default {
  FuzzyMatch(node, context) {
    const algorithm = node.text("algorithm")?.toLowerCase() ?? "levenshtein";
    const usual = measures[algorithm];
    const measure = context.dialect === "kettle" && usual?.startsWith("jaro") ? `kettle-${usual}` : usual;
    if (!measure) context.unsupported(`It uses the algorithm "${algorithm}"`);
    const isSound = /phone|soundex/.test(algorithm);
    const mode = modes[node.text("matchMode")?.toLowerCase() ?? ""];
    const give = mode ?? (isSound || node.flag("closervalue") ? "best" : "list");
    if (give === "best") context.differs("Of equally near matches it takes the first, where Kettle takes any");
    if (!isSound) context.differs("It counts an emoji or a rare ideograph as one character, where Kettle counts two");
    const hasValues = give !== "list";
    const settings = {
      field: node.text("mainstreamfield"),
      lookupField: node.text("lookupfield"),
      measure,
      least: isSound ? undefined : numberOrVariable(node, "minimalValue"),
      most: isSound
        ? undefined
        : (numberOrVariable(node, "maximalValue") ?? (measure?.endsWith("levenshtein") ? 5 : 1)),
      ignoreCase: !(algorithm.endsWith("levenshtein") && node.flag("caseSensitive")),
      give,
      limit: give === "best" ? undefined : numberOrVariable(node, "maxMatches") || undefined,
      separator: give === "list" ? (node.text("separator") ?? "") : undefined,
      matchField: node.text("outputmatchfield"),
      scoreField: hasValues || mode ? node.text("outputvaluefield") : undefined,
      values: (hasValues ? node.all("lookup/value") : []).map((value) => ({
        field: value.text("name"),
        name: value.text("rename"),
      })),
    };
    return { type: "fuzzy-match", settings, inputs: { [node.text("from") ?? ""]: "lookup" } };
  },
} satisfies Mappings;
