import { Popover } from "radix-ui";
import type { KeyboardEvent, ReactNode } from "react";
import { useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { matchesShortcut } from "../../controls/commands/keys.ts";
import type { Command } from "../../controls/commands/registry.ts";
import { allCommands, runCommand, shortcutsOf } from "../../controls/commands/registry.ts";
import { CellValue } from "../../controls/grid/cell-value.tsx";
import { useAnalysis } from "../../state/design/analysis.ts";
import { activeDocument } from "../../state/flows/store.ts";
import { Icon } from "../../controls/basics/icon.tsx";

export interface Suggestion {
  value: string;
  label?: string;
  detail?: ReactNode;
}

export interface TextBoxProps {
  label: string;
  value: string;
  /** `typed` is false when a suggestion is picked. */
  onChange(text: string, typed: boolean): void;
  /** Tells of a change only on Enter or on leaving, for a name that other things follow. */
  whenDone?: boolean;
  suggestions?: Suggestion[];
  /** Shown in place of suggestions: that they are loading, or why there are none. */
  note?: string;
  onOpen?(): void;
  opensWhenEmpty?: boolean;
  /** Nothing but a suggestion makes sense, so Enter completes what was typed. */
  onlyOffered?: boolean;
  placeholder?: string;
  description?: string;
  invalid?: boolean;
  code?: boolean;
  /** Whether `${` offers variables. */
  variables?: boolean;
  /** Shown at the right end. */
  children?: ReactNode;
}

const matches = ({ label, value }: Suggestion, typed: string) =>
  (label ?? value).toLowerCase().includes(typed.toLowerCase());

const MOST_SUGGESTIONS = 200;
const OPEN_VARIABLE = /\$\{([^{}]*)$/;

/** Save, Run and the like must see what has been typed. */
const isCommand = ({ key, ctrlKey, metaKey, altKey }: KeyboardEvent) =>
  /^F\d/.test(key) || ((ctrlKey || metaKey) && !altKey && /^([^acvxyz]|Tab|Page\w+)$/i.test(key));

/** Once a name is confirmed, Undo is the flow's: the box's own would bring back only the text. */
function historyCommand({ nativeEvent, currentTarget }: KeyboardEvent): string | undefined {
  if (currentTarget.closest(".dialog")) return undefined;
  const isPressed = (command: Command) => shortcutsOf(command).some((keys) => matchesShortcut(nativeEvent, keys));
  return allCommands().find((command) => /^edit\.(undo|redo)$/.test(command.id) && isPressed(command))?.id;
}

function VariableMarks({ text }: { text: string }) {
  return text.split(/(\$\{[^{}]+\})/).map((part, index) => (
    <span key={index} className={index % 2 === 1 ? "variable" : undefined}>
      {part}
    </span>
  ));
}

/** Free text, with a list to pick from. */
export function TextBox(props: TextBoxProps) {
  const { label, value, onChange, whenDone, suggestions, note, children } = props;
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const known = useAnalysis()?.variables ?? {};
  const [draft, showDraft] = useState<string>();
  // Enter may move the focus before the box is drawn again, and the blur must not tell of the same change once more.
  const untold = useRef<string>(undefined);
  const setDraft = (typed: string | undefined) => {
    untold.current = typed;
    showDraft(typed);
  };
  const [list, setList] = useState<{ filter: string; active: number }>();
  const text = draft ?? value;

  const begun = props.variables ? OPEN_VARIABLE.exec(text) : null;
  const offered: Suggestion[] = begun
    ? Object.entries(known).map(([name, variable]) => {
        return { value: `${text.slice(0, begun.index)}\${${name}}`, label: name, detail: variable.value ?? "hidden" };
      })
    : (suggestions ?? []);
  const filter = begun?.[1] ?? list?.filter ?? "";
  const shown = list ? offered.filter((each) => matches(each, filter)).slice(0, MOST_SUGGESTIONS) : [];
  const isOpen = list !== undefined && (shown.length > 0 || note !== undefined);

  const finish = () => {
    const typed = untold.current;
    setDraft(undefined);
    setList(undefined);
    if (typed !== undefined && typed !== value) onChange(typed, false);
  };
  // Selecting another step takes the box away without a blur.
  const [file] = useState(activeDocument()?.file);
  const finishOnLeaving = useEffectEvent(() => file === activeDocument()?.file && finish());
  useEffect(() => () => void finishOnLeaving(), []);

  const open = (typed = "") => {
    props.onOpen?.();
    const matching = offered.filter((each) => matches(each, typed));
    const nearest = Math.max(
      0,
      matching.findIndex((each) => each.value.toLowerCase() === typed.toLowerCase()),
    );
    const proposed = props.onlyOffered ? nearest : -1;
    setList({ filter: typed, active: typed ? proposed : offered.findIndex((each) => each.value === value) });
  };
  const pick = ({ value: picked }: Suggestion) => {
    setDraft(undefined);
    setList(undefined);
    onChange(picked, false);
  };

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && isOpen && !event.altKey)
      setList({ ...list, active: Math.max(0, Math.min(shown.length - 1, list.active + step)) });
    else if (step === 1 && suggestions && !event.altKey) open();
    else if (event.key === "Enter" && isOpen && shown[list.active]) pick(shown[list.active]);
    else if (event.key === "Escape" && (isOpen || draft !== undefined)) {
      setDraft(undefined);
      setList(undefined);
    } else if (whenDone && draft === undefined && historyCommand(event)) runCommand(historyCommand(event)!);
    else {
      if (event.key === "Enter" || isCommand(event)) finish();
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  const named = suggestions?.find((each) => each.value === text)?.label;
  const spaced = text !== text.trim() && <CellValue value={text} />;
  const face = named ?? (spaced || (props.variables && text.includes("${") && <VariableMarks text={text} />));
  return (
    <Popover.Root open={isOpen}>
      <Popover.Anchor className="text-box" data-code={props.code || undefined}>
        <span className="text-box-text">
          <input
            ref={input}
            role={suggestions && "combobox"}
            aria-label={label}
            aria-description={props.description}
            aria-invalid={props.invalid || undefined}
            aria-expanded={suggestions && isOpen}
            aria-controls={isOpen ? id : undefined}
            aria-activedescendant={isOpen && list.active >= 0 ? `${id}-${list.active}` : undefined}
            autoComplete="off"
            spellCheck={false}
            placeholder={props.placeholder}
            value={text}
            onChange={({ target }) => {
              if (whenDone) setDraft(target.value);
              else onChange(target.value, true);
              open(target.value);
            }}
            onClick={() => !isOpen && open()}
            onFocus={() => props.opensWhenEmpty && text === "" && open()}
            onBlur={finish}
            onKeyDown={onKeyDown}
          />
          {face && (
            <span className="text-box-face" aria-hidden>
              {face}
            </span>
          )}
        </span>
        {children}
        {suggestions && (
          <Icon
            name="chevron-down"
            onMouseDown={(event) => {
              event.preventDefault();
              input.current?.focus();
              if (isOpen) setList(undefined);
              else open();
            }}
          />
        )}
      </Popover.Anchor>
      {isOpen && (
        <Popover.Portal>
          <Popover.Content
            id={id}
            role="listbox"
            aria-label={`Choices for ${label}`}
            className="suggestions"
            align="start"
            sideOffset={3}
            collisionPadding={8}
            onOpenAutoFocus={(event) => event.preventDefault()}
            onCloseAutoFocus={(event) => event.preventDefault()}
            onMouseDown={(event) => event.preventDefault()}
            onWheel={(event) => event.stopPropagation()}
          >
            {shown.map((each, index) => (
              <div
                key={each.value}
                id={`${id}-${index}`}
                role="option"
                aria-selected={index === list.active}
                ref={index === list.active ? (element) => element?.scrollIntoView({ block: "nearest" }) : undefined}
                onClick={() => pick(each)}
              >
                <span>{each.label ?? each.value}</span> <small>{each.detail}</small>
              </div>
            ))}
            {note && <p>{note}</p>}
          </Popover.Content>
        </Popover.Portal>
      )}
    </Popover.Root>
  );
}
