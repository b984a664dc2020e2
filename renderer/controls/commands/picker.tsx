import "./picker.css";
import { Command } from "cmdk";
import { Dialog } from "radix-ui";
import type { ReactNode } from "react";
import { useEffect, useState } from "react";
import { useFocusReturn } from "../basics/dialog.tsx";
import { showOverlay } from "../basics/overlays.tsx";
import type { Searchable } from "./search.ts";
import { search } from "./search.ts";

const MOST_SHOWN = 80;
const REFRESH_MILLISECONDS = 300;
const SMALL = { width: 290, height: 290 };

export interface Choice extends Searchable {
  icon?: ReactNode;
  hint?: string;
  run(): unknown;
}

interface Picking {
  label: string;
  /** A function is asked again while the list is open. */
  items: Choice[] | (() => Choice[]);
  /** What the user has typed so far. */
  typed?: string;
  /** Makes it a small list at this place on the screen. */
  at?: { clientX: number; clientY: number };
}

/** Each with a key that stays when others come and go, so that the highlight does not move to another choice. */
function keyed(items: Picking["items"]): (Choice & { key: string })[] {
  const counts = new Map<string, number>();
  return (typeof items === "function" ? items() : items).map((item) => {
    const count = (counts.get(item.label) ?? 0) + 1;
    counts.set(item.label, count);
    return { ...item, key: `${count} ${item.label}` };
  });
}

function useChoices(items: Picking["items"]) {
  const [choices, setChoices] = useState(() => keyed(items));
  useEffect(() => {
    if (typeof items !== "function") return undefined;
    const timer = setInterval(() => setChoices(keyed(items)), REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, [items]);
  return choices;
}

function Picker({ label, items, typed = "", at, close }: Picking & { close(choice?: Choice): void }) {
  const [text, setText] = useState(typed);
  const choices = useChoices(items);
  const within = (start: number, size: number, room: number) => Math.max(8, Math.min(start, room - size - 8));
  const place = at && {
    left: within(at.clientX, SMALL.width, innerWidth),
    top: within(at.clientY, SMALL.height, innerHeight),
    width: SMALL.width,
    maxHeight: SMALL.height,
    translate: "none",
  };
  return (
    <Dialog.Root open modal={false} onOpenChange={() => close()}>
      <Dialog.Content
        className="dialog picker"
        style={place}
        aria-describedby={undefined}
        onCloseAutoFocus={useFocusReturn()}
      >
        <Dialog.Title hidden>{label}</Dialog.Title>
        <Command label={label} shouldFilter={false} loop>
          <Command.Input
            autoFocus
            placeholder={label}
            value={text}
            onValueChange={setText}
            onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
          />
          <Command.List>
            <Command.Empty>Nothing matches. Try another word.</Command.Empty>
            {search(choices, text)
              .slice(0, MOST_SHOWN)
              .map((item) => (
                <Command.Item key={item.key} value={item.key} className="menu-item" onSelect={() => close(item)}>
                  {item.icon}
                  <span className="truncate">{item.label}</span>
                  {item.hint && <kbd aria-hidden>{item.hint}</kbd>}
                </Command.Item>
              ))}
          </Command.List>
        </Command>
      </Dialog.Content>
    </Dialog.Root>
  );
}

/** Offers a list that is narrowed by typing, and runs what is chosen. */
export async function pick(picking: Picking): Promise<void> {
  const choice = await showOverlay<Choice>((close) => <Picker {...picking} close={close} />);
  await choice?.run();
}
