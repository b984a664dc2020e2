import type { Draft } from "../../../../shared/api/design.ts";
import type { ExtractionApi } from "../../../../shared/api/extraction.ts";
import type { Asker } from "../analyse.ts";
import { environmentOf } from "../analyse.ts";
import { Refusal } from "./boundary.ts";
import { extractSteps } from "./extract.ts";
import { inlineStep } from "./inline.ts";

const explained = (lead: string) => (error: unknown) =>
  Promise.reject(error instanceof Refusal ? new Error(`${lead}, as ${error.message}`) : error);

export function extraction(asker: Asker): ExtractionApi {
  async function optionsOf(draft: Draft) {
    const environment = await environmentOf(draft);
    return { environment, ask: asker(environment) };
  }
  return {
    extractSteps: async (draft, steps, file) =>
      extractSteps(draft.flow, steps, file, await optionsOf(draft)).catch(explained("Not extracted")),
    inlineStep: (draft, step) =>
      inlineStep(draft.flow, step, (flow) => optionsOf({ ...draft, flow })).catch(explained("Not put back")),
  };
}
