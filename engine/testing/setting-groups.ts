// Groups of settings that many steps or entries share. Their tests run on every member, and members are found by their
// schemas, so a new step cannot accept one of these settings and ignore it.
import { describe, expect, test } from "vitest";
import { registries } from "../sdk/catalog.ts";
import { describeSettings } from "../sdk/parse-settings.ts";

/** Such as `files` and `files.path`. */
const pathsOf = ({ properties = {}, items }, before = "") => [
  ...Object.entries(properties).flatMap(([key, inner]) => [before + key, ...pathsOf(inner, `${before}${key}.`)]),
  ...(items ? pathsOf(items, before) : []),
];

export const builtIns = await Promise.all(
  Object.entries(registries).flatMap(([kind, registry]) =>
    [...registry]
      .filter(([, { plugin }]) => !plugin)
      .map(async ([type, { load }]) => {
        const definition = await load();
        const paths = pathsOf(describeSettings(definition.settings));
        return { kind, type, definition, paths, keys: paths.flatMap((path) => path.split(".")) };
      }),
  ),
);

const group = (isMember, settings) => ({ members: builtIns.filter(isMember), settings: settings.split(" ") });
const spelling = "mask decimalSymbol groupingSymbol currencySymbol rounding locale zone scale";

export const groups = {
  reading: group(
    ({ keys }) => keys.includes("alsoAccept"),
    `${spelling} century lenient ignoreSpaces ignoreTrailing length alsoAccept`,
  ),
  writing: group(({ keys }) => keys.includes("decimalSymbol") && !keys.includes("alsoAccept"), spelling),
  values: group(
    ({ paths }) => paths.includes("fields.nullIf") && !paths.includes("fields.headings"),
    "trim nullIf mayBeNumber ifNull repeat keepZeros badValues encoding compression dateOrder decimalMark trailingZeros",
  ),
  sources: group(
    ({ paths }) => paths.includes("keepInput"),
    "files path match except subfolders optional fileField keepInput expandNames fileFields value limit resultFiles skipEmptyFiles exampleFile",
  ),
  outputs: group(
    ({ paths }) => paths.includes("splitRows"),
    "fileField stamp splitRows oldParts extension resultFiles evenIfEmpty",
  ),
  selection: group(
    ({ kind, paths }) => kind === "job" && paths.includes("files.subfolders"),
    "files path match except subfolders optional fromResult resultMatch resultExcept fromRows atLeast",
  ),
};

/** Runs the case for each setting of a group, on every member that has the setting. */
export function testGroup(name, cases) {
  const { members, settings } = groups[name];
  describe(name, () => {
    test("each setting has a case", () => expect(Object.keys(cases).toSorted()).toEqual(settings.toSorted()));
    describe.each(members)("$type", (member) => {
      test.for(settings.filter((key) => member.keys.includes(key)))("%s", (key) => cases[key](member));
    });
  });
}
