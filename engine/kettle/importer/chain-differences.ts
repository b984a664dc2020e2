// Differences that arise in one step and only change a result in a later one.
import type { Hop } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import type { XmlNode } from "../mapping/xml.ts";

/** A transformation's steps by name, and its enabled hops. */
export interface Drawn {
  nodes: Map<string, XmlNode>;
  hops: Hop[];
}

export const typeOf = (node: XmlNode) => node.text("type")?.trim() ?? "";

/** These number or pick rows, so even the order of rows that a sort finds equal counts. */
const BY_POSITION =
  /^(Sequence|AnalyticQuery|DetectLastRow|SampleRows|ReservoirSampling|Flattener|Unique\w*|(ConcurrentSafe)?CombinationLookup)$/;
const BY_ORDER =
  /^(FieldsChangeSequence|GroupBy|Denormaliser|MergeRows|\w*MergeJoin|SortedMerge|ScriptValue\w*|UserDefinedJavaClass|RowsToResult|MappingOutput|TypeExitExcelWriter\w+|(TextFile|Excel|Json|XML)Output\w*)$/;

function needsOrder(node: XmlNode, isPartlySorted: boolean): boolean {
  const type = typeOf(node);
  if (
    type.endsWith("GroupBy") &&
    node.all("fields/field").some((each) => /^(FIRST|LAST|CONCAT|CUM)/.test(typeOf(each)))
  )
    return true;
  if (type.startsWith("Blocking")) return !node.flag("pass_all_rows");
  if (type === "DimensionLookup") return node.flag("update");
  return BY_POSITION.test(type) || (!isPartlySorted && BY_ORDER.test(type));
}

/** The first later step whose result depends on the order of a Memory group by's groups. */
function stepInNeedOfOrder(start: string, { nodes, hops }: Drawn): string | undefined {
  const namesAt = (name: string, path: string) =>
    nodes
      .get(name)!
      .all(path)
      .flatMap((each) => each.text("name") ?? []);
  const keys = namesAt(start, "group/field");
  if (keys.length === 0) return undefined;
  const reached = new Map([[start, false]]);
  for (const [name, isPartlySorted] of reached) {
    for (const { to } of hops.filter((hop) => hop.from === name && !reached.has(hop.to))) {
      const node = nodes.get(to)!;
      if (needsOrder(node, isPartlySorted)) return to;
      const isSort = typeOf(node) === "SortRows";
      const isSettled = isSort && keys.every((key) => namesAt(to, "fields/field").includes(key));
      if (!isSettled && !typeOf(node).endsWith("GroupBy")) reached.set(to, isPartlySorted || isSort);
    }
  }
  return undefined;
}

/** A text file that takes the lengths and masks of an executor's result rows. */
function fileOfResultRows(node: XmlNode, { nodes, hops }: Drawn): string | undefined {
  const target = node.text("result_rows_target_step", "result_rows_target_transform");
  if (!target || !nodes.has(target)) return undefined;
  return [target, ...reachable(hops, target, "downstream")].find((name) => {
    const later = nodes.get(name)!;
    return typeOf(later).startsWith("TextFileOutput") && later.all("fields/field").length === 0;
  });
}

export const READS_COLUMNS = /^(TableInput|DBLookup|DBJoin|DynamicSQLRow|DBProc|DimensionLookup)$/;
const SEES_JAVA_OBJECTS = /^(UserDefinedJavaClass|Janino|JavaFilter|Script\w*|CheckSum)$/;

const WRITES_ROWS = /Output|Writer|Loader|^(InsertUpdate|Update|Delete|RowsToResult|SynchronizeAfterMerge)$/;

const columnReaderBefore = (name: string, { nodes, hops }: Drawn) =>
  [...reachable(hops, name, "upstream")].find((each) => READS_COLUMNS.test(typeOf(nodes.get(each)!)));

export function chainDifferences(name: string, runsInKettle: boolean, drawn: Drawn): string[] {
  const node = drawn.nodes.get(name)!;
  const type = typeOf(node);
  if (type === "MemoryGroupBy" && !runsInKettle) {
    const later = stepInNeedOfOrder(name, drawn);
    const reason = `Its groups come in another order than in Kettle, which can change what "${later}" gives. Sort them by the group's fields first`;
    return later ? [reason] : [];
  }
  if (type.endsWith("Executor") && !runsInKettle) {
    const file = fileOfResultRows(node, drawn);
    const reason = `Its result rows have the lengths listed here, where Kettle keeps the lengths and masks of the flow that it runs. So "${file}" may pad or spell them otherwise`;
    return file ? [reason] : [];
  }
  if (!runsInKettle && type === "MergeRows") {
    const reader = columnReaderBefore(name, drawn);
    const later = [...reachable(drawn.hops, name, "downstream")].find(
      (each) => each !== name && needsOrder(drawn.nodes.get(each)!, false),
    );
    const reason = `Its rows come in the order of their keys. If "${reader}" sorts text by the database's collation, that is another order than in Kettle, which can change what "${later}" gives`;
    return reader && later ? [reason] : [];
  }
  if (!runsInKettle && WRITES_ROWS.test(type) && !drawn.hops.some(({ from }) => from === name)) {
    const reason =
      "If its hops bring fields of different number or types, they are merged by name, where Kettle goes by position";
    return drawn.hops.filter(({ to }) => to === name).length > 1 ? [reason] : [];
  }
  if (!runsInKettle || !SEES_JAVA_OBJECTS.test(type)) return [];
  const reader = columnReaderBefore(name, drawn);
  const reason = `A Date from "${reader}" reaches it as a java.util.Date, where Kettle hands on a java.sql.Timestamp. As text, the two differ`;
  return reader ? [reason] : [];
}
