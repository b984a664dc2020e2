// What a script from Kettle uses of Java, Kettle or its engine that does not exist here.
import { runInNewContext } from "node:vm";
import type { Field } from "../../../shared/fields.ts";
import { defaultConventions } from "../../../shared/flow.ts";
import type { Kit } from "../../compute/script/built-in.ts";
import { FieldValue } from "./compatibility.ts";
import { ScriptDecimal } from "../../compute/script/decimal.ts";
import { javaLibrary, kettleDialect } from "./languages.ts";
import { describeFields } from "./row-meta.ts";
import { otherGlobals } from "../../compute/script/globals.ts";
import { arrayList, hashMap } from "./java-collections.ts";
import { JavaString } from "./java-strings.ts";
import { classesIn, javaPackages } from "./java.ts";
import { namesIn } from "../../compute/script/program.ts";
import { builtIns } from "../../compute/script/reference.ts";
import type { Node, ParsedScript, Reference } from "../../compute/script/syntax.ts";
import { eachNode } from "../../compute/script/syntax.ts";
import { ScriptValues } from "../../compute/script/values.ts";
import { methodsOf, methodTest } from "./receivers.ts";
import { stepObject, stepObjectNames } from "./step-object.ts";
import { ValueRow } from "./value-row.ts";

const JAVA_ROOTS = ["java", "javax", "org", "com", "net", "edu", "Packages"];
const LACKING = ["JavaImporter", "XML", "XMLList", "Namespace", "rowMeta"];
/** With these, a script has names that its text does not show. */
const LOADERS = ["eval", "LoadScriptFile"];

/** One of everything that a script can get hold of. */
function takeStock() {
  const values = new ScriptValues(defaultConventions, kettleDialect);
  const packages = javaPackages({ values } as Kit, () => {});
  const { io, lang, math, security, text, util } = packages.java;
  const step = stepObject({} as Kit, String);
  const realm: Record<string, { prototype?: unknown } | undefined> = runInNewContext("globalThis");
  const standard = Object.fromEntries(Object.getOwnPropertyNames(realm).map((name) => [name, realm[name]]));
  const classes = Object.fromEntries(classesIn(packages));
  const rowMeta = describeFields([{ name: "", type: "text" } satisfies Field], values);
  const ofFields = [new JavaString(), new ScriptDecimal(0), values.dateAt(0), Buffer.alloc(0), Number.prototype];
  const others = [
    ...Object.values(standard).flatMap((each) => [each, each?.prototype]),
    ...[...Object.values(classes), classes, lang.System.out, step, rowMeta, rowMeta.getValueMeta(0), [].values()],
    ...[lang.StringBuilder(), text.SimpleDateFormat(), text.DecimalFormat(), new util.Calendar(), util.Locale()],
    ...[arrayList(), arrayList().iterator(), hashMap(), util.HashSet(), io.File(), math.BigInteger()],
    ...[util.Base64, util.Base64.getEncoder(), util.Base64.getDecoder(), security.MessageDigest.getInstance("MD5")],
    ...[util.regex.Pattern.compile(""), util.regex.Pattern.compile("").matcher("")],
  ];
  const roots = { ...packages, Packages: packages, ...Object.fromEntries(stepObjectNames.map((name) => [name, step])) };
  const results: Record<string, unknown> = {
    Array: [],
    Date: values.dateAt(0),
    getInputRowMeta: rowMeta,
    getOutputRowMeta: rowMeta,
    "Calendar.getInstance": new util.Calendar(),
  };
  function resultOf(name: string): unknown {
    const short = name.replace(/^(Packages\.)?(java|org)(\.[a-z]\w*)+\.(?=[A-Z])/, "");
    if (Object.hasOwn(results, short)) return results[short];
    try {
      return Object.hasOwn(classes, short) ? Reflect.construct(classes[short] as () => object, []) : undefined;
    } catch {
      // It cannot be made without arguments.
      return undefined;
    }
  }
  return {
    examples: { text: new JavaString(), resultOf },
    roots: roots as Record<string, unknown>,
    standard,
    classes,
    globals: new Set([
      ...Object.keys(standard),
      ...otherGlobals,
      ...javaLibrary.names,
      ...builtIns.map(({ name }) => name),
    ]),
    fieldMethods: new Set(ofFields.flatMap(methodsOf)),
    valueMethods: new Set([FieldValue.prototype, ValueRow.prototype].flatMap(methodsOf)),
    methods: new Set([...ofFields, ...others].flatMap(methodsOf)),
  };
}

let stock: ReturnType<typeof takeStock> | undefined;

const memberName = (node: Node) =>
  node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier"
    ? node.property.name
    : undefined;

/** The names that follow a variable by dots, and whether the last of those is called. */
function chainAfter({ node, ancestors }: Reference): { names: string[]; called: boolean } {
  const names: string[] = [];
  let inner: Node = node;
  for (const outer of ancestors.toReversed()) {
    const name = Reflect.get(outer, "object") === inner ? memberName(outer) : undefined;
    if (name === undefined) return { names, called: "callee" in outer && outer.callee === inner };
    names.push(name);
    inner = outer;
  }
  return { names, called: false };
}

/** The members that scripts give to objects themselves. */
function ownMembers(scripts: ParsedScript[]): Set<unknown> {
  const names = new Set<unknown>();
  for (const { program } of scripts) {
    eachNode(program, (node) => {
      if (node.type === "Literal") names.add(node.value);
      if (node.type === "AssignmentExpression") names.add(memberName(node.left));
      if ("key" in node) names.add(Reflect.get(node.key, "name") ?? Reflect.get(node.key, "value"));
    });
  }
  return names;
}

/** The part of a name such as `java.io.File.separator` that does not exist. */
function missingIn(root: unknown, name: string, names: string[]): string | undefined {
  let member = root;
  const missing = names.findIndex(
    (each) => (member = (member as Record<string, unknown> | undefined)?.[each]) === undefined,
  );
  const className = names.findIndex((each) => /^[A-Z]/.test(each));
  return missing < 0 ? undefined : [name, ...names.slice(0, Math.max(missing, className) + 1)].join(".");
}

export interface ScriptSetting {
  /** The scripts that share its variables. */
  beside: ParsedScript[];
  /** What a name that nothing declares stands for: a plain value, one of compatibility mode, or nothing. */
  fields: "plain" | "values" | "none";
}

/** Each thing that is lacking, with the first line that uses it. A method of an unknown object is known by its name. */
export function lackingIn(script: ParsedScript, { beside, fields }: ScriptSetting): [line: number, what: string][] {
  const { roots, standard, classes, globals, fieldMethods, valueMethods, methods, examples } = (stock ??= takeStock());
  const scripts = [script, ...beside];
  const [named, own, members] = [namesIn(scripts), namesIn(scripts, true), ownMembers(scripts)];
  const loads = LOADERS.some((name) => named.has(name));
  const imports = named.has("importPackage") || named.has("importClass");
  const hasMethod = methodTest(scripts, examples);
  const isAnyMethod = (name: string) =>
    members.has(name) || methods.has(name) || (fields === "values" && valueMethods.has(name));

  function ofReference(reference: Reference): string | undefined {
    const { name } = reference.node;
    const { names, called } = chainAfter(reference);
    if (LACKING.includes(name)) return called || names.length > 0 ? name : undefined;
    // A field may well be called `org` or `net`, but it has no members that far down.
    if (
      stepObjectNames.includes(name) ||
      (JAVA_ROOTS.includes(name) && names.length >= (/^java|^P/.test(name) ? 1 : 2))
    )
      return missingIn(roots[name], name, names);
    if (loads || (imports && Object.hasOwn(classes, name))) return undefined;
    const within = reference.ancestors.flatMap((outer) => (outer.type === "WithStatement" ? outer.object : []));
    if (within.some((object) => object.type === "Identifier" && methodsOf(standard[object.name]).includes(name)))
      return undefined;
    if (!globals.has(name) && (fields === "none" || (called && names.length === 0)))
      return Reflect.get(reference.ancestors.at(-1)!, "operator") === "typeof" ? undefined : name;
    if (!called || names.length !== 1 || members.has(names[0])) return undefined;
    const ofField = (fields === "values" ? valueMethods : fieldMethods).has(names[0]);
    if (name === "row") return fields === "values" && !(names[0] in ValueRow.prototype) ? `row.${names[0]}` : undefined;
    if (ofField && fields !== "none" && name !== "String") return undefined;
    if (Object.hasOwn(standard, name)) return missingIn(standard[name], name, names);
    return globals.has(name) ? undefined : `${name}.${names[0]}`;
  }

  function ofCall(node: Node): string | undefined {
    if (node.type !== "CallExpression" && node.type !== "NewExpression") return undefined;
    const name = memberName(node.callee);
    const takesZone = /(Calendar\.getInstance|GregorianCalendar)$/.test(script.text.slice(node.start, node.callee.end));
    if (takesZone && [1, 2].includes(node.arguments.length)) return "a Calendar of another zone or language";
    if (loads || name === undefined || node.callee.type !== "MemberExpression") return undefined;
    return (hasMethod(node.callee.object, name) ?? isAnyMethod(name)) ? undefined : `the method ${name}`;
  }

  const found = new Map<string, number>();
  const note = (what: string | undefined, { loc }: Node) => what && !found.has(what) && found.set(what, loc!.end.line);
  for (const reference of script.references)
    if (!own.has(reference.node.name)) note(ofReference(reference), reference.node);
  // The methods of a class that is lacking are lacking too, and would only lengthen the list.
  if (found.size === 0) eachNode(script.program, (node) => note(ofCall(node), "callee" in node ? node.callee : node));
  return [...found].map(([what, line]) => [line, what]);
}
