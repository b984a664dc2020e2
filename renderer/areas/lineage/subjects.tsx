import { Command } from "cmdk";
import { useState } from "react";
import type { Lineage } from "../../../shared/lineage.ts";
import { ALL } from "../../../shared/lineage.ts";
import { columnsCalled } from "../../../shared/lineage-focus.ts";
import { FlowIcon } from "../../controls/basics/flow-icon.tsx";
import { Icon } from "../../controls/basics/icon.tsx";
import type { Subject } from "./subject.ts";
import { datasetIcons, titleOf } from "./subject.ts";

const MOST_LISTED = 150;

/** With no text, the datasets, and the columns of the one that is chosen. A column behind a `*` is found by its whole name. */
function listed(lineage: Lineage, text: string, open?: string) {
  const fits = (name: string) => name.toLowerCase().includes(text.toLowerCase());
  const exact = columnsCalled(lineage, text);
  const datasets = lineage.datasets.flatMap(({ id: dataset, kind, columns }) => {
    const isWanted = (column: string) =>
      column !== ALL &&
      (text ? fits(`${dataset}.${column}`) && (!fits(dataset) || dataset === open) : dataset === open);
    const names = new Set([
      ...exact.flatMap((place) => (place.dataset === dataset ? place.column : [])),
      ...columns.filter(isWanted),
    ]);
    const own = Array.from(names, (column) => ({ subject: { dataset, column }, icon: <Icon name="columns-3" /> }));
    return [...(fits(dataset) ? [{ subject: { dataset }, icon: <Icon name={datasetIcons[kind]} /> }] : []), ...own];
  });
  const flows = lineage.flows
    .filter(({ path }) => fits(path))
    .map(({ path, kind }) => ({ subject: { flow: path }, icon: <FlowIcon kind={kind} /> }));
  return [...datasets, ...flows] as { subject: Subject; icon: React.ReactNode }[];
}

export function Subjects({
  lineage,
  subject,
  choose,
}: {
  /** Missing while the flows are traced. What is typed meanwhile is kept. */
  lineage?: Lineage;
  subject?: Subject;
  choose(subject: Subject): void;
}) {
  const [text, setText] = useState("");
  const all = lineage ? listed(lineage, text.trim(), subject?.dataset) : [];
  const start = Math.max(
    0,
    all.findIndex((each) => each.subject.dataset === (subject?.dataset ?? "")) - MOST_LISTED / 3,
  );
  const shown = all.slice(text ? 0 : start).slice(0, MOST_LISTED);
  return (
    <Command className="lineage-subjects" label="Table, file, column or flow" shouldFilter={false} loop>
      <Command.Input
        autoFocus
        className="input"
        placeholder="Find, as in orders.amount"
        value={text}
        onValueChange={setText}
      />
      <Command.List label="Tables, files, columns and flows">
        {shown.map(({ subject: own, icon }) => (
          <Command.Item
            key={JSON.stringify(own)}
            value={JSON.stringify(own)}
            className="menu-item"
            title={titleOf(own)}
            aria-current={subject && titleOf(subject) === titleOf(own)}
            data-inner={own.column !== undefined && !text ? "" : undefined}
            onSelect={() => choose(own)}
          >
            {icon}
            <span className="truncate">{(!text && own.column) || titleOf(own)}</span>
          </Command.Item>
        ))}
      </Command.List>
      {lineage && all.length === 0 && <p className="muted lineage-note">Nothing has that name.</p>}
      {all.length > shown.length && (
        <p className="muted lineage-note">Type to find the other {all.length - shown.length}.</p>
      )}
    </Command>
  );
}
