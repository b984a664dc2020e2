import "./palette.css";
import type { KeyboardEvent } from "react";
import { useState } from "react";
import type { StepType } from "../../../shared/analysis.ts";
import { place, placingBySelection } from "../canvas/adding.tsx";
import { search } from "../../controls/commands/search.ts";
import { useStepTypes } from "../../state/flows/step-types.ts";
import { useActiveTab } from "../../state/flows/tabs.ts";
import { Empty, Icon, StepIcon, Tooltip } from "../../controls/basics/index.ts";
import { offeredTypes, searchWords, STEP_DRAG } from "../canvas/offered.ts";

/** A long group shows its commonest steps, so that the groups below it stay in sight. */
const SHOWN_AT_FIRST = 5;

function Entry({ type, isTabStop }: { type: StepType; isTabStop: boolean }) {
  return (
    <Tooltip content={type.help} side="right">
      <button
        className="list-row"
        tabIndex={isTabStop ? 0 : -1}
        draggable
        onDragStart={({ dataTransfer }) => dataTransfer.setData(STEP_DRAG, type.type)}
        onClick={({ detail }) => detail < 2 && place(type, placingBySelection())}
      >
        <StepIcon type={type} />
        <span className="truncate">{type.label}</span>
      </button>
    </Tooltip>
  );
}

function Section({
  title,
  types,
  folds,
  first,
}: {
  title: string;
  types: StepType[];
  folds: boolean;
  first: StepType;
}) {
  const [open, setOpen] = useState(false);
  const more = folds && types.length > SHOWN_AT_FIRST + 1 ? types.length - SHOWN_AT_FIRST : 0;
  return (
    <section>
      <h2 className="section-title">{title}</h2>
      {types.slice(0, types.length - (open ? 0 : more)).map((type) => (
        <Entry key={type.type} type={type} isTabStop={type === first} />
      ))}
      {more > 0 && (
        <button className="list-row palette-more" tabIndex={-1} aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name={open ? "chevron-up" : "chevron-down"} />
          {open ? "Fewer" : `${more} more`}
        </button>
      )}
    </section>
  );
}

/** The arrow keys lead from the search box through the list, which is one stop for Tab. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, button")];
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
}

export function Palette() {
  const [text, setText] = useState("");
  const types = useStepTypes();
  const kind = useActiveTab((tab) => tab?.document?.flow.kind);
  if (!kind) {
    return (
      <Empty icon="blocks" title="No flow is open">
        Open or start a flow, and the steps that you can add appear here.
      </Empty>
    );
  }
  const found = search(
    offeredTypes(types, kind).map((type) => ({ ...type, words: searchWords(type) })),
    text,
  );
  const sectionOf = ({ group }: StepType) => (text.trim() ? "Matches" : group);
  return (
    <div className="pane" onKeyDown={moveFocus}>
      <label className="search-box palette-search">
        <Icon name="search" />
        <input
          className="input"
          type="search"
          aria-label="Find a step"
          placeholder="Find a step"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={({ key }) => {
            if (key !== "Enter" || !text.trim() || found.length === 0) return;
            place(found[0], placingBySelection());
            setText("");
          }}
        />
      </label>
      <div className="palette-list" tabIndex={-1}>
        {[...new Set(found.map(sectionOf))].map((section) => (
          <Section
            key={section}
            title={section}
            types={found.filter((type) => sectionOf(type) === section)}
            folds={!text.trim()}
            first={found[0]}
          />
        ))}
        {found.length === 0 && <Empty title="No step matches">Try another word, or the step's name in Kettle.</Empty>}
      </div>
    </div>
  );
}
