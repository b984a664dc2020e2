import { runInContext } from "node:vm";
import type { DialectName, ScriptDialect, ScriptLanguage, ScriptLibrary } from "../../compute/script/language.ts";
import { standardDialect } from "../../compute/script/language.ts";
import { plain } from "../../compute/script/values.ts";
import { FieldValue } from "./compatibility.ts";
import { prepareNumbers } from "./java-numbers.ts";
import { JavaString, prepareStrings, addJavaReplaceAll } from "./java-strings.ts";
import { classesIn, javaPackages } from "./java.ts";
import { JOB_OBJECTS } from "./job-objects.ts";
import { describeFields } from "./row-meta.ts";
import { stepObject, stepObjectNames } from "./step-object.ts";
import { kettleTextFunctions } from "./text-functions.ts";
import { ValueRow } from "./value-row.ts";

type Scope = Record<string, unknown> & {
  console: { log(message: unknown): void };
  /** Makes the text that the step and job objects return. */
  $_text(text: unknown): unknown;
};

/** The parts of Java and of Kettle's own objects that scripts use most. */
export const javaLibrary: ScriptLibrary = {
  names: [...stepObjectNames, "_TransformationName_", "java", "org", "Packages", "importClass", "importPackage"],
  wrappingNames: ["java", "Packages", ...stepObjectNames],
  install(scope: Scope, kit) {
    const packages = javaPackages(kit, scope.console.log);
    const bringIn = (classes: [string, unknown][]) => classes.forEach(([name, member]) => (scope[name] ??= member));
    for (const name of stepObjectNames) scope[name] = stepObject(kit, (text) => scope.$_text(text));
    Object.assign(scope, packages, {
      Packages: packages,
      importPackage: (...groups: object[]) => bringIn(groups.flatMap(classesIn)),
      importClass: (...wanted: unknown[]) =>
        bringIn(classesIn(packages).filter(([, member]) => wanted.includes(member))),
      _TransformationName_: kit.names.flow,
      $_text: (text: unknown) => text,
    });
    prepareStrings(scope);
    prepareNumbers(scope);
  },
  unwrapText: (given) => (given instanceof JavaString ? given.valueOf() : given),
  argumentOf: (given) => (given instanceof FieldValue ? given.valueOf() : plain(given)),
  holdValue: (values, field, value) => new FieldValue(values, field, value),
  holdRow: (held) => new ValueRow(held as FieldValue[]),
  describeFields,
  jobObjects: JOB_OBJECTS,
};

const GIVING_NAN = "abs ceil floor str2num year quarter month week getDayNumber dateDiff".split(" ");

/** JavaScript as Kettle's engine, Rhino, runs it. */
export const kettleDialect: ScriptDialect = {
  storedFractions: "cut",
  storedNaN: "keep",
  undefinedText: "undefined",
  readsLeadingNumbers: true,
  textDefaults: true,
  dateMethods: {
    toLocaleString: "MMMM d, yyyy h:mm:ss a z",
    toLocaleDateString: "MMMM d, yyyy",
    toLocaleTimeString: "h:mm:ss a z",
    toTimeString: "HH:mm:ss 'GMT'Z (z)",
  },
  endlessQuotients: "float",
  numberText: String,
  // What SimpleDateFormat uses in the United States when it is given no mask, with Java 8's locale data.
  dateDefaults: { mask: "M/d/yy h:mm a", lenient: true },
  givenDates: { mask: "EEE MMM dd HH:mm:ss zzz yyyy", locale: "en-US" },
  unsetVariables: "null",
  looseDifferences: true,
  resultsForNull: {
    ...Object.fromEntries(GIVING_NAN.map((name) => [name, NaN])),
    decode: null,
    indexOf: -1,
    getOcuranceString: 0,
    LuhnCheck: false,
    // These take a null for the word.
    initCap: "Null",
    getDigitsOnly: "",
    removeDigits: "null",
    escapeXml: "null",
    unEscapeXml: "null",
    escapeHtml: "null",
    unEscapeHtml: "null",
    escapeSQL: "null",
    protectXMLCDATA: "<![CDATA[null]]>",
  },
  ownFunctions: kettleTextFunctions,
  groupingSpace: "\u00a0",
  prepare(scope) {
    scope.$_text = (text: unknown) => (text === null || text === undefined ? text : new JavaString(text));
    addJavaReplaceAll(scope);
    runInContext("Number.prototype.toLocaleString = function () { return String(this); }", scope);
  },
};

const dialects: Record<DialectName, ScriptDialect> = { standard: standardDialect, kettle: kettleDialect };

export const languageOf = (dialect: DialectName): ScriptLanguage => ({
  dialect: dialects[dialect],
  library: javaLibrary,
});
