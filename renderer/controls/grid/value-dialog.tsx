import { useLayoutEffect, useRef, useState } from "react";
import type { Field, JsonValue } from "../../../shared/fields.ts";
import { counted } from "../../../shared/run-words.ts";
import { Button, Dialog, toastError } from "../basics/index.ts";
import { valueText } from "./cell-text.ts";

/** More than this takes a browser seconds to lay out. */
const CHARACTERS_AT_ONCE = 100_000;

interface ValueDialogProps {
  field: Field;
  value: JsonValue;
  /** The value may be cut or out of date, and the right one is on its way. */
  provisional?: boolean;
  onSave?(text: string | null): void;
  onClose(): void;
}

/** One whole value, to read, copy or change. */
export function ValueDialog({ field, value, provisional, onSave, onClose }: ValueDialogProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState<string>();
  const text = typed ?? (value === null ? "" : valueText(value, field.type));
  const untouched = onSave && typed === undefined ? text : undefined;
  useLayoutEffect(() => {
    if (untouched !== undefined) box.current?.select();
  }, [untouched]);
  const [shownCharacters, setLimit] = useState(CHARACTERS_AT_ONCE);
  const limit = onSave ? Infinity : shownCharacters;
  const save = (saved: string | null) => {
    if (!provisional || typed !== undefined || saved === null) onSave?.(saved);
    onClose();
  };
  const footer = (
    <>
      <span className="muted value-size">{value === null && !text ? "null" : counted(text.length, "character")}</span>
      {text.length > limit && <Button onClick={() => setLimit(limit * 4)}>Show more</Button>}
      <Button onClick={() => void navigator.clipboard.writeText(text).catch(toastError)}>Copy</Button>
      {onSave && <Button onClick={() => save(null)}>Set to null</Button>}
      {onSave && (
        <Button variant="primary" onClick={() => save(text)}>
          Apply
        </Button>
      )}
    </>
  );
  const long = text.length > 200 || text.includes("\n");
  return (
    <Dialog title={field.name} width={long ? 760 : 440} footer={footer} onClose={onClose}>
      <textarea
        ref={box}
        className="input mono"
        aria-label={`Value of ${field.name}`}
        rows={long ? 18 : 2}
        readOnly={!onSave}
        value={text.slice(0, limit)}
        onFocus={({ target }) => onSave && target.select()}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={(event) => {
          if (!onSave || event.key !== "Enter" || event.shiftKey) return;
          event.preventDefault();
          save(text);
        }}
      />
    </Dialog>
  );
}
