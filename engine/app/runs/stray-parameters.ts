import type { Logger } from "../../base/logger.ts";
import type { OpenedFlow } from "../../runtime/planning/flow-source.ts";
import type { RunOptions } from "../../runtime/transformations/flow-run.ts";
import type { Environment } from "../../sdk/environment/environment.ts";

/** Words that may name a variable: after `$`, `${` or `%%`, or after a quote in a script or expression. */
const MENTION = /(?:\$\{?|%%|'|\\")([\p{L}\p{N}_.-]+)/gu;

/** The variables that the flow, those that it runs, or its project may use. */
async function namesInUse({ flow, project }: OpenedFlow, environment: Environment): Promise<string[]> {
  const { flowsBelow } = await import("../../runtime/planning/flows-below.ts");
  const flows = [flow, ...(await flowsBelow(flow, environment)).map((below) => below.flow)];
  const mentions = JSON.stringify([flows, project?.settings]).matchAll(MENTION);
  return [...Array.from(mentions, ([, name]) => name), ...flows.flatMap(({ parameters }) => Object.keys(parameters))];
}

/** A misspelt parameter would otherwise leave the real one at its default without a word. */
export async function heedStrayParameters(
  loaded: OpenedFlow,
  { parameters = {}, refusesMisspelt }: RunOptions,
  environment: Environment,
  log: Logger,
): Promise<void> {
  const declared = Object.keys(loaded.flow.parameters);
  const unset = declared.filter((name) => !Object.hasOwn(parameters, name));
  for (const name of Object.keys(parameters).filter((given) => !declared.includes(given))) {
    const fault = `The flow has no parameter ${name} (it has ${declared.join(", ") || "none"})`;
    if (refusesMisspelt && !loaded.flow.imported) {
      const meant = (await import("../../compute/expression/suggest.ts")).nearest(name, unset);
      if (meant && !(await namesInUse(loaded, environment)).includes(name))
        throw new Error(`${fault}. Did you mean ${meant}? To set a variable, use --var`);
    }
    log.warn(`${fault}, so that is only a variable`);
  }
}
