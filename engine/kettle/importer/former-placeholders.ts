// A placeholder that an earlier Samovar stored holds only an outline of its settings. Its XML is in the original file.
import { basename } from "node:path";
import type { Flow, Hop, Step } from "../../../shared/flow.ts";
import { REJECTED } from "../../../shared/flow.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { originalOf } from "../../sdk/environment/imported.ts";
import { inputFrom, outputTo } from "../bridge/settings.ts";
import { readXml } from "../mapping/xml.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { originalSettings } from "./hide-passwords.ts";
import { importRoot } from "./import-flow.ts";
import { readOriginal } from "./kept-variables.ts";

function withPorts(hop: Hop, steps: Map<string, Step>): Hop {
  const names = (step: string, key: string) => (steps.get(step)?.settings[key] as string[] | undefined) ?? [];
  return {
    ...hop,
    ...(names(hop.to, "sources").includes(hop.from) && { input: inputFrom(hop.from) }),
    ...(hop.output !== REJECTED && names(hop.from, "targets").includes(hop.to) && { output: outputTo(hop.to) }),
  };
}

/** The flow with a step that runs in Kettle for each placeholder whose original is still there, and is as it was. */
export async function withFormerPlaceholders(loaded: LoadedFlow): Promise<Flow> {
  const { flow } = loaded;
  const file = originalOf(loaded);
  const bytes = await readOriginal(file, loaded);
  if (!bytes) return flow;
  const unchanged = new Set<string>();
  function leavesToKettle(name: string, node: XmlNode): boolean {
    const step = flow.steps.find((each) => each.name === name && each.type === "placeholder");
    if (step && (step.settings.original ?? "") === originalSettings(node)) unchanged.add(name);
    return unchanged.has(name);
  }
  const reimport = async () => importRoot(readXml(bytes, basename(file)), file, { leavesToKettle });
  // With an original that no longer opens, the placeholders stay and say why they cannot run.
  const fresh = (await reimport().catch(() => undefined))?.flow;
  const found = fresh?.steps.filter(({ name, type }) => type === "kettle" && unchanged.has(name)) ?? [];
  if (found.length === 0) return flow;
  const byName = new Map(found.map((step) => [step.name, step]));
  const written = JSON.stringify(found);
  const used = fresh!.imported?.passwords?.filter((name) => written.includes(`{${name}}`)) ?? [];
  const passwords = [...new Set([...(flow.imported!.passwords ?? []), ...used])];
  return {
    ...flow,
    imported: { ...flow.imported!, ...(passwords.length > 0 && { passwords }) },
    steps: flow.steps.map((step) => {
      const settings = byName.get(step.name)?.settings;
      return settings ? { ...step, type: "kettle", settings: { ...settings, reasons: step.settings.reasons } } : step;
    }),
    hops: flow.hops.map((hop) => withPorts(hop, byName)),
  };
}
