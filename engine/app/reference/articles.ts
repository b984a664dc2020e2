import { dirname } from "node:path";
import type { FunctionHelp, Port } from "../../../shared/analysis.ts";
import type { Article, Block } from "../../../shared/api/manual.ts";
import type { FlowKind } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import { expressionFunctions, expressionOperators } from "../../compute/expression/reference.ts";
import { loadPlugins } from "../plugins/load.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { scriptFunctions } from "../../compute/script/reference.ts";
import { registries, stepTypes } from "../../sdk/catalog.ts";
import { exampleBlocks } from "./examples.ts";
import { code, settingsTable } from "./settings-table.ts";
import { kettleNamesOf } from "../../sdk/kettle-names.ts";

/** Ports that depend on the settings are told of in the step's own help. */
function portsOf(side: string, ports: unknown): Block[] {
  if (!Array.isArray(ports) || (ports.length === 1 && ports[0].name === MAIN)) return [];
  const names = ports.map(({ name, optional }: Port) => code(name) + (optional ? " (optional)" : ""));
  return [{ prose: `${side}: ${names.join(", ") || "none"}.` }];
}

async function stepArticles(kind: FlowKind, plugins: string[]): Promise<Article[]> {
  const types = (await stepTypes(plugins)).filter(({ flowKind, hidden }) => flowKind === kind && !hidden);
  types.sort((one, other) => one.group.localeCompare(other.group, "en") || one.label.localeCompare(other.label, "en"));
  const articles = types.map(async ({ type, group, label, help, keywords, schema }): Promise<Article> => {
    const { inputs, outputs, examples = [] } = await registries[kind].get(type)!.load();
    const inKettle = kettleNamesOf(kind, type);
    const blocks = [
      { prose: help },
      ...(inKettle.length > 0 ? [{ prose: `In Kettle or Hop: ${inKettle.join(", ")}.` }] : []),
      ...portsOf("Inputs", inputs),
      ...portsOf("Outputs", outputs),
      ...settingsTable(schema),
      ...examples.flatMap((example) => exampleBlocks(type, example)),
    ];
    return { book: kind === "job" ? "entries" : "steps", group, label, type, words: [type, ...keywords], blocks };
  });
  return Promise.all(articles);
}

function functionArticle(group: string, label: string, prose: string, functions: FunctionHelp[]): Article {
  const rows = functions.map(({ signature, help, example }) => [code(signature), help, code(example)]);
  const blocks = [{ prose }, { heads: ["Written as", "What it does", "Example"], rows }];
  return { book: "functions", group, label, words: functions.map(({ name }) => name), blocks };
}

/** The reference, as the manual and the window both show it. Given a file, it has the plugins that serve it. */
export async function articles(file?: string): Promise<Article[]> {
  const project = file === undefined ? undefined : await findProject(dirname(file)).catch(() => undefined);
  const plugins = file === undefined ? [] : (await loadPlugins(project)).loaded;
  const marks = "An argument that ends in `?` may be left out, and one that ends in `…` may be repeated.";
  return [
    ...(await stepArticles("transformation", plugins)),
    ...(await stepArticles("job", plugins)),
    functionArticle("expressions", "Operators", "For Formula, Filter and every other expression.", expressionOperators),
    functionArticle("expressions", "Functions", marks, expressionFunctions),
    functionArticle("scripts", "JavaScript functions", "What a script has beside the language's own.", scriptFunctions),
  ];
}
