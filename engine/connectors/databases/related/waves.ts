import { groupBy } from "../../../base/groups.ts";
import type { Column } from "../../../data/column.ts";
import type { Value } from "../../../data/value.ts";
import type { RecordNode } from "./record-tree.ts";
import type { BoundNode } from "./row-records.ts";

/**
 * The lookups by which rows refer to other rows of the load, if the legacy ids alone tell which rows those are. Undefined
 * if they do not, or if the order of the rows decides what a created record is filled with.
 */
export function ownReferences(root: RecordNode, bound: Map<RecordNode, BoundNode>): RecordNode[] | undefined {
  const nodes = [...bound.keys()];
  const references = nodes.filter((node) => bound.get(node)!.mayBeAdded);
  const isOfRoot = ({ table, legacyId }: RecordNode) => table === root.table && legacyId !== undefined;
  const needsOrder = (node: RecordNode) =>
    (node !== root && node.isNew && isOfRoot(node)) || node.values.some(({ onlyWritten }) => onlyWritten);
  if (references.length === 0 || !references.every(isOfRoot) || nodes.some(needsOrder)) return undefined;
  return references.filter(({ legacyId }) => legacyId!.source === root.legacyId!.source);
}

/**
 * Parts rows into groups that can each be written at once. As when going row by row, a row finds the earlier rows that it
 * refers to, and not the later ones.
 */
export function inWaves(rows: Int32Array, ids: Column, references: Column[]): Int32Array[] {
  const waveOf = new Map<Value, number>();
  const earliest = new Map<Value, number>();
  for (const row of rows) {
    const referred = references.map((column) => column.get(row));
    const wave = Math.max(earliest.get(ids.get(row)) ?? 0, ...referred.map((id) => (waveOf.get(id) ?? -1) + 1));
    waveOf.set(ids.get(row), wave);
    for (const id of referred) earliest.set(id, Math.max(wave, earliest.get(id) ?? 0));
  }
  // A wave first occurs after the one before it, so the groups are in order.
  const waves = groupBy([...rows], (row) => waveOf.get(ids.get(row)));
  return Array.from(waves.values(), (wave) => Int32Array.from(wave));
}
