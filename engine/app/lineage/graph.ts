// Makes one map of the traces of a project's flows.
import { dirname, relative, sep } from "node:path";
import type { FlowKind } from "../../../shared/flow.ts";
import { flowKindOf } from "../../../shared/flow-files.ts";
import type { Lineage, LineageDataset, Link, Unknown, Use } from "../../../shared/lineage.ts";
import { groupBy } from "../../base/groups.ts";
import { hasWildcard, wildcardPattern } from "../../connectors/files/wildcards.ts";
import type { Place, Source } from "./columns.ts";
import { ALL, unique } from "./columns.ts";
import type { Dataset } from "./datasets.ts";
import type { Access, FlowTrace } from "./tracer.ts";
import { FROM_CALLER } from "./tracer.ts";

export interface Traced {
  trace: FlowTrace;
  /** The flow was traced with its defaults, as if nothing ran it. */
  isAlone: boolean;
}

/** One tracing of one step. */
interface Visit {
  place: Place;
  accesses: Access[];
  reasons: string[];
  isAlone: boolean;
}

function visitsOf({ trace, isAlone }: Traced): Visit[] {
  const [accesses, gaps] = [groupBy(trace.accesses, ({ place }) => place), groupBy(trace.gaps, ({ place }) => place)];
  return unique([...accesses.keys(), ...gaps.keys(), ...trace.calls.map(({ place }) => place)]).map((place) => ({
    place,
    accesses: accesses.get(place) ?? [],
    reasons: gaps.get(place)?.map(({ reason }) => reason) ?? [],
    isAlone: isAlone && place.file === trace.file,
  }));
}

const lacksRows = ({ columns }: Access) => columns.some(({ doubt }) => doubt === FROM_CALLER);
const lacksNames = ({ accesses, reasons }: Visit) =>
  reasons.length > 0 ||
  accesses.some((access) => [access, ...access.after].some(({ dataset }) => dataset.isUnresolved));
const wasSeen = ({ accesses }: Visit) => accesses.some(({ seenAt }) => seenAt);
const datasetsOf = ({ accesses }: Visit) => accesses.map(({ dataset }) => dataset.key).join();

/** Leaves out the visits to a step that lack what its callers or its runs supply. */
function telling(visits: Visit[]): Visit[] {
  const named = visits.filter((visit) => !lacksNames(visit));
  const isSupplied = named.some((visit) => wasSeen(visit) || visit.accesses.length === 0);
  const kept = visits.filter(
    (visit) => !lacksNames(visit) || !(isSupplied || (visit.isAlone && visits.some(({ isAlone }) => !isAlone))),
  );
  const withRows = new Set(kept.flatMap((visit) => (visit.accesses.some(lacksRows) ? [] : datasetsOf(visit))));
  return kept.filter((visit) => !visit.accesses.some(lacksRows) || !withRows.has(datasetsOf(visit)));
}

/** Two datasets with one label are told apart by where they are. */
function idsOf(datasets: Dataset[]): Map<string, string> {
  const distinct = Array.from(groupBy(datasets, ({ key }) => key).values(), ([first]) => first);
  const ids = Array.from(groupBy(distinct, ({ label }) => label).values()).flatMap((same) =>
    same.map(({ key, label, namespace, name, isUnresolved }, at) => {
      const where = isUnresolved ? String(at + 1) : `${namespace} ${name}`;
      return [key, same.length === 1 ? label : `${label} (${where})`] as const;
    }),
  );
  return new Map(ids);
}

const pathOf = ({ key, sheet }: Dataset) => (sheet ? key.slice(0, -sheet.length - 1) : key);
const matches = (pattern: string, path: string) =>
  pattern === path || (hasWildcard(pattern) && wildcardPattern(pattern).test(path));

/** The written files that a reader's pattern or folder takes in. One that names no sheet reads a workbook's only one. */
function included(read: Dataset, written: Access[]): Dataset[] {
  const own = pathOf(read);
  const found = written.filter(({ dataset, files = [] }) =>
    [pathOf(dataset), ...files].some((path) => matches(own, path) || dirname(path) === own),
  );
  const datasets = found.map(({ dataset }) => dataset);
  const isOnlySheet = (one: Dataset) =>
    !datasets.some((other) => pathOf(other) === pathOf(one) && other.sheet !== one.sheet);
  const fitsSheet = (one: Dataset) =>
    read.sheet ? wildcardPattern(read.sheet).test(one.sheet ?? "Sheet1") : isOnlySheet(one);
  return datasets.filter((one) => one.key !== read.key && fitsSheet(one));
}

/** Names that differ only in letter case count once. */
const distinctNames = (names: string[]) =>
  Array.from(groupBy(names, (name) => name.toLowerCase()).values(), ([first]) => first);
const distinct = <Item>(items: Item[]) => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
const unlessEmpty = <Item>(items: Item[] = []) => (items.length > 0 ? items : undefined);

export function lineageOf(traced: Traced[], root: string, kinds: Map<string, FlowKind>): Omit<Lineage, "problems"> {
  const paths = new Map<string, string>();
  const flowOf = (file: string) =>
    paths.get(file) ?? paths.set(file, relative(root, file).replaceAll(sep, "/")).get(file)!;
  const placeOf = ({ file, step }: Place) => ({ flow: flowOf(file), step });
  const stepKey = ({ file, step }: Place) => `${file}\0${step}`;
  const visits = [...groupBy(traced.flatMap(visitsOf), ({ place }) => stepKey(place)).values()].flatMap(telling);
  const own = visits.flatMap((visit) => visit.accesses);
  // A write may come from a read that is left out, as another visit to that step tells more.
  const accesses = unique([...own, ...own.flatMap(({ after }) => after)]);
  const writes = accesses.filter(({ action }) => action === "writes");
  const ids = idsOf(accesses.map(({ dataset }) => dataset));
  const idOf = ({ key, label }: Dataset) => ids.get(key) ?? label;
  const columnOf = ({ dataset, column }: Source) => ({ dataset: idOf(dataset), column });

  const links = writes.flatMap(({ place, dataset, columns }) =>
    columns.flatMap(({ name, sources, steps, except }) =>
      sources.map((source): Link => ({
        from: columnOf(source),
        to: { dataset: idOf(dataset), column: name },
        how: source.isDerived ? "derived" : "copied",
        except: source.isDerived ? undefined : unlessEmpty(except),
        ...placeOf(place),
        read: placeOf(source.reader),
        through: steps.filter((step) => step !== place && !sources.some(({ reader }) => reader === step)).map(placeOf),
      })),
    ),
  );

  const unknown = visits.flatMap(({ place, reasons, accesses: all }): Unknown[] => [
    ...reasons.map((reason) => ({ ...placeOf(place), reason })),
    ...all.flatMap(({ dataset, columns }) => [
      ...(dataset.isUnresolved
        ? [{ ...placeOf(place), reason: `What ${dataset.label} stands for is not known until it has run` }]
        : []),
      ...columns.flatMap(({ name, doubt, maybe }) =>
        doubt
          ? {
              ...placeOf(place),
              reason: doubt,
              to: { dataset: idOf(dataset), column: name },
              maybe: unlessEmpty(distinct(maybe.map(columnOf))),
            }
          : [],
      ),
    ]),
  ]);

  const sameUses = groupBy(accesses, ({ place, action, dataset }) => [stepKey(place), action, dataset.key].join("\0"));
  const uses = Array.from(sameUses.values(), (same): Use => {
    const [{ place, action, dataset }] = same;
    const columns = same.flatMap((access) => access.columns);
    const seenAt = same.reduce((latest, access) => Math.max(latest, access.seenAt ?? 0), 0);
    return {
      ...placeOf(place),
      action,
      dataset: idOf(dataset),
      columns: distinctNames(columns.map(({ name }) => name)),
      except: unlessEmpty(columns.find(({ name }) => name === ALL)?.except),
      maybe: unlessEmpty(distinctNames(same.flatMap(({ doubtful }) => doubtful))),
      from: unlessEmpty(unique(same.flatMap(({ after }) => after.map((read) => idOf(read.dataset))))),
      lastRun: seenAt > 0 ? new Date(seenAt).toISOString() : undefined,
    };
  });

  const linkedColumns = groupBy(links, ({ from }) => from.dataset);
  const writtenFiles = groupBy(
    writes.filter(({ dataset }) => dataset.kind === "file" && !dataset.isUnresolved),
    ({ dataset }) => dirname(pathOf(dataset)),
  );
  const datasets = Array.from(groupBy(accesses, ({ dataset }) => dataset.key).values(), (same): LineageDataset => {
    const [{ dataset }] = same;
    const { kind, namespace, name, isUnresolved } = dataset;
    const id = idOf(dataset);
    const path = pathOf(dataset);
    const isRead = kind === "file" && !isUnresolved && same.some(({ action }) => action === "reads");
    const near = [...writtenFiles].flatMap(([folder, all]) =>
      isRead && (folder === path || matches(dirname(path), folder)) ? all : [],
    );
    const names = [
      ...same.flatMap(({ columns }) => columns.map((column) => column.name)),
      ...(linkedColumns.get(id) ?? []).map(({ from }) => from.column),
    ];
    return {
      id,
      kind,
      ...(!isUnresolved && { namespace, name }),
      columns: distinctNames(names),
      includes: unlessEmpty(unique(included(dataset, near).map(idOf))),
      files: unlessEmpty(
        unique(same.flatMap(({ files = [] }) => files)).filter((file) => file !== path && matches(path, file)),
      ),
    };
  });

  const calls = traced.flatMap(({ trace }) => trace.calls);
  const files = unique([...kinds.keys(), ...calls.map(({ file }) => file)]);
  return {
    flows: files.map((file) => ({ path: flowOf(file), kind: kinds.get(file) ?? flowKindOf(file) ?? "transformation" })),
    datasets: datasets.sort((a, b) => (a.id < b.id ? -1 : 1)),
    uses,
    links: distinct(links),
    unknown: distinct(unknown),
    calls: distinct(calls.map(({ place, file }) => ({ ...placeOf(place), runs: flowOf(file) }))),
  };
}
