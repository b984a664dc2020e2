import { useEffect, useRef } from "react";
import type { ChangedSetting, Comparison, Difference } from "../../../shared/api/repositories.ts";
import { hopKey } from "../../../shared/graph.ts";
import { Badge, Empty } from "../../controls/basics/index.ts";

const tones = { added: "accent", removed: "danger", changed: "warning" } as const;

export const DifferenceBadge = ({ difference }: { difference?: Difference }) =>
  difference && <Badge tone={tones[difference]}>{difference}</Badge>;

/** Marks the lines that the other side lacks or, if they only changed places, those that moved. */
function Lines({ text, other, Mark }: { text: string; other: string; Mark: "del" | "ins" }) {
  if (text === "") return <span className="muted">not set</span>;
  const [lines, others] = [text.split("\n"), other.split("\n")];
  const isReordered = lines.toSorted().join("\n") === others.toSorted().join("\n");
  const known = new Set(others);
  return lines.map((line, index) =>
    (isReordered ? others[index] === line : known.has(line)) ? (
      <div key={index}>{line}</div>
    ) : (
      <Mark key={index}>{line}</Mark>
    ),
  );
}

interface GroupProps {
  name: string;
  difference: Difference;
  settings: ChangedSetting[];
  selected?: boolean;
}

function Group({ name, difference, settings, selected }: GroupProps) {
  const group = useRef<HTMLTableSectionElement>(null);
  useEffect(() => {
    if (selected) group.current?.scrollIntoView({ block: "start" });
  }, [selected]);
  return (
    <tbody ref={group} aria-label={name} aria-current={selected}>
      <tr>
        <th colSpan={3} scope="rowgroup">
          {name} <DifferenceBadge difference={difference} />
        </th>
      </tr>
      {settings.map(({ label, before, after }, index) => (
        <tr key={index}>
          <th scope="row">{label}</th>
          <td className="mono">{difference !== "added" && <Lines text={before} other={after} Mark="del" />}</td>
          <td className="mono">{difference !== "removed" && <Lines text={after} other={before} Mark="ins" />}</td>
        </tr>
      ))}
    </tbody>
  );
}

interface Props {
  comparison: Comparison;
  before: string;
  after: string;
  selected?: string;
}

/** The settings that differ, side by side. */
export function Changes({ comparison: { steps, hops, settings }, before, after, selected }: Props) {
  if (steps.length + hops.length + settings.length === 0)
    return <Empty title="No differences">Only places on the canvas, or the file's spelling, may differ.</Empty>;
  const changedFirst = steps.toSorted(
    (one, other) => Number(other.difference === "changed") - Number(one.difference === "changed"),
  );
  return (
    <table className="changes" aria-label="Differences">
      <thead>
        <tr>
          <th>Setting</th>
          <th>{before}</th>
          <th>{after}</th>
        </tr>
      </thead>
      {settings.length > 0 && <Group name="The flow's settings" difference="changed" settings={settings} />}
      {changedFirst.map((step) => (
        <Group key={step.name} {...step} selected={step.name === selected} />
      ))}
      {hops.map(({ hop, difference }) => {
        const ports = [hop.output, hop.input].filter(Boolean).join(", ");
        const name = `Hop from ${hop.from} to ${hop.to}${ports && ` (${ports})`}`;
        const disabled = { label: "Disabled", before: String(!hop.disabled), after: String(Boolean(hop.disabled)) };
        return (
          <Group
            key={hopKey(hop)}
            name={name}
            difference={difference}
            settings={difference === "changed" ? [disabled] : []}
          />
        );
      })}
    </table>
  );
}
