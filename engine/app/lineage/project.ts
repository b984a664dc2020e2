import { join } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import type { Lineage } from "../../../shared/lineage.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { variablesIn } from "../../../shared/variables.ts";
import { addToGroup } from "../../base/groups.ts";
import { messageOf } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";
import { flowSource } from "../../runtime/planning/flow-source.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import type { Sighting } from "../../storage/history/sightings.ts";
import { openSightings } from "../../storage/history/sightings.ts";
import type { Repository } from "../../storage/repositories/repository.ts";
import { readAll } from "../flows/read-all.ts";
import { ProjectCatalog } from "./catalog.ts";
import type { Traced } from "./graph.ts";
import { lineageOf } from "./graph.ts";
import { fits } from "./sightings.ts";
import type { Findings } from "./trace-flow.ts";
import { traceFlow } from "./trace-flow.ts";

export interface LineageOptions {
  /** Whether a flow's files and databases may be asked for their columns. Without it nothing is connected to. */
  connect?: (file: string) => boolean;
  /** What each flow is traced with where no other runs it. */
  inputs?: RunInputs;
}

interface Start {
  loaded: LoadedFlow;
  inputs?: RunInputs;
  sighting?: Sighting;
}

/**
 * Traces each flow as it would run by itself, as each flow runs it, and with each set of names that it has run with. So
 * the map follows the files as they are now, and a run only fills in what they leave open.
 */
export async function projectLineage(
  repository: Repository,
  { connect, inputs }: LineageOptions = {},
): Promise<Lineage> {
  const problems = new Set<string>();
  const flows = new Map<string, LoadedFlow>();
  for await (const { path, loaded, error } of readAll(repository)) {
    if (loaded) flows.set(join(repository.root, path), loaded);
    else problems.add(`${path} cannot be opened: ${redact(error!)}`);
  }
  const load = async (file: string) =>
    (flows.get(file)?.flow.imported ? undefined : flows.get(file)) ?? flowSource.get().load(file);
  const sightingsOf = openSightings();
  const used = new Set<Sighting>();
  const catalog = new ProjectCatalog(problems);
  const traced: (Traced & { start: Start; hasAsked: boolean })[] = [];

  /** By file, the environments that other flows have run it in. */
  const called = new Map<string, Environment[]>();

  function isCalledAsUsual(loaded: LoadedFlow): boolean {
    const usual = called.has(loaded.file) && createEnvironment(loaded, inputs);
    const names = usual ? variablesIn(JSON.stringify([loaded.flow, usual.connections])) : [];
    const isSame = (other: Environment) =>
      usual &&
      [...names, ...Object.keys(loaded.flow.parameters)].every(
        (name) => other.filledValue(name) === usual.filledValue(name),
      );
    return called.get(loaded.file)?.some(isSame) ?? false;
  }

  async function trace(start: Start) {
    const own = createEnvironment(start.loaded, start.inputs);
    async function findings(flow: Flow, environment: Environment): Promise<Findings> {
      if (environment !== own) addToGroup(called, environment.data.file, environment);
      const given = environment === own ? start.sighting : undefined;
      const sighting = given ?? sightingsOf(environment.data.file).find((each) => fits(each, environment));
      if (sighting) used.add(sighting);
      const { touches = {}, startedAt: seenAt } = sighting ?? {};
      const planned = connect?.(environment.data.file) ? await catalog.plannedFields(flow, environment) : undefined;
      return { touches, seenAt, planned };
    }
    const asked = catalog.questions;
    const found = await traceFlow(start.loaded.flow, own, { findings, catalog, load });
    return { trace: found, start, isAlone: !start.sighting, hasAsked: catalog.questions > asked };
  }

  async function add(start: Start): Promise<void> {
    try {
      traced.push(await trace(start));
    } catch (error) {
      problems.add(`${start.loaded.flow.name} cannot be traced: ${redact(messageOf(error))}`);
    }
  }

  const all: LoadedFlow[] = [];
  for (const file of flows.keys()) all.push(await load(file));
  // Jobs go first, as a flow that one of them runs with its usual values needs no second tracing.
  for (const loaded of all.toSorted((a, b) => Number(b.flow.kind === "job") - Number(a.flow.kind === "job")))
    if (!isCalledAsUsual(loaded)) await add({ loaded, inputs });
  for (const loaded of all) {
    for (const sighting of sightingsOf(loaded.file).filter((each) => !used.has(each))) {
      const { given: parameters, environment } = sighting;
      if (environment !== undefined && !loaded.project?.settings.environments?.[environment]) continue;
      // Where a default or a variable of the project has changed since, the run says nothing of today's flow.
      if (fits(sighting, createEnvironment(loaded, { parameters, environment })))
        await add({ loaded, inputs: { parameters, environment }, sighting });
    }
  }

  // What one flow shows of a table may tell which of another's tables has a column.
  const accesses = traced.flatMap((each) => each.trace.accesses);
  catalog.learn(accesses);
  if (connect) await catalog.describe(accesses.filter(({ place }) => connect(place.file)));
  for (const [at, { start, hasAsked }] of traced.entries()) if (connect || hasAsked) traced[at] = await trace(start);
  const kinds = new Map(Array.from(flows, ([file, { flow }]) => [file, flow.kind]));
  return { ...lineageOf(traced, repository.root, kinds), problems: [...problems] };
}
