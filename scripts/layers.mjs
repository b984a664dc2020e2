// Checks that imports keep to the layers, and that sibling folders form no cycle. Type and dynamic imports count.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSync, Visitor } from "vite";

/** A layer imports only those before it. */
const engineLayers = ["base", "data", "sdk", "connectors", "compute", "runtime", "library", "storage", "kettle", "app"];

const isSource = (file) => /\.tsx?$/.test(file) && !/\.test\.tsx?$|^engine\/testing\//.test(file);

const isGlob = ({ callee }) => callee.object?.type === "MetaProperty" && callee.property.name === "glob";

/** What a file imports, as written. A pattern of `import.meta.glob` stands for the folder in which it starts. */
function specifiersIn(file, text) {
  const found = [];
  const add = ({ source }) => found.push(source?.value);
  new Visitor({
    ImportDeclaration: add,
    ImportExpression: add,
    ExportAllDeclaration: add,
    ExportNamedDeclaration: add,
    TSImportType: add,
    CallExpression(call) {
      if (!isGlob(call)) return;
      const [patterns] = call.arguments;
      for (const { value } of patterns.elements ?? [patterns]) found.push(value.replace(/\*.*/, "*"));
    },
  }).visit(parseSync(file, text).program);
  return found.filter((specifier) => specifier?.startsWith("."));
}

/** Each import, with the folder in which its ends part ways and the two siblings that it joins there. */
function importsOf(sources) {
  return Object.entries(sources).flatMap(([file, text]) =>
    specifiersIn(file, text).flatMap((specifier) => {
      const target = posix.join(posix.dirname(file), specifier);
      const fromParts = file.split("/");
      const toParts = target.split("/");
      const depth = fromParts.findIndex((part, index) => part !== toParts[index]);
      if (depth < 0) return [];
      return { file, target, parent: fromParts.slice(0, depth).join("/"), from: fromParts[depth], to: toParts[depth] };
    }),
  );
}

function reachableFrom(start, imports) {
  const reached = new Set([start]);
  for (const name of reached) for (const { from, to } of imports) if (from === name) reached.add(to);
  return reached;
}

const isFolder = (name) => !name.includes(".");

/** The imports that break a rule, given the text of each source file by its path. */
export function layerFaults(sources) {
  const imports = importsOf(sources);
  const goesUp = ({ parent, from, to }) =>
    parent === "engine" && isFolder(from) && !engineLayers.slice(0, engineLayers.indexOf(from) + 1).includes(to);
  const closesCycle = ({ parent, from, to }) => {
    if (parent === "engine" || !(isFolder(from) || isFolder(to))) return false;
    const siblings = imports.filter((other) => other.parent === parent);
    return reachableFrom(to, siblings).has(from);
  };
  return imports.flatMap((each) => {
    if (goesUp(each)) return { ...each, rule: `${each.from} may not import ${each.to}` };
    return closesCycle(each) ? { ...each, rule: `${each.from} and ${each.to} form a cycle` } : [];
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const root = fileURLToPath(new URL("..", import.meta.url));
  const files = ["shared", "engine", "renderer", "electron", "cli"].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true }).map((name) => `${top}/${name.replaceAll("\\", "/")}`),
  );
  const sources = files.filter(isSource).map((file) => [file, readFileSync(join(root, file), "utf8")]);
  const faults = layerFaults(Object.fromEntries(sources));
  for (const { file, target, rule } of faults) console.error(`${file} imports ${target}: ${rule}`);
  process.exitCode = faults.length > 0 ? 1 : 0;
}
