import { useEffect, useRef } from "react";
import type { Pause, Resumption } from "../../../shared/debug.ts";
import { findField } from "../../../shared/fields.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { shortTypes } from "../../controls/grid/cell-text.ts";
import { editValue } from "./pause.ts";

const [NARROWEST, WIDEST] = [8, 40];

/** The held row's values, each in a box to edit. Enter goes on. */
export function PausedRow({ pause, edits = {} }: { pause: Pause; edits: Resumption["values"] }) {
  const { id, fields, values, failures } = pause;
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => {
    row.current!.querySelector("[aria-invalid=true]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [id]);
  const failed = failures.map(({ field }) => (field === undefined ? -1 : findField(fields, field)));
  return (
    <div ref={row} role="group" aria-label="The paused row" className="paused-row">
      {fields.map(({ name, type }, index) => {
        const edited = Object.hasOwn(edits, name);
        const value = edited ? edits[name] : values[index];
        const width = Math.min(WIDEST, Math.max(NARROWEST, String(values[index] ?? "").length + 4));
        return (
          <label key={name}>
            <span>
              {name} <small className="muted">{shortTypes[type]}</small>
            </span>
            <textarea
              className="input mono"
              rows={1}
              wrap="off"
              spellCheck={false}
              aria-label={name}
              aria-invalid={failed.includes(index) && !edited}
              data-edited={edited}
              style={{ width: `${width}ch` }}
              placeholder={value === null ? "null" : '""'}
              value={String(value ?? "")}
              onChange={({ target }) => editValue(name, target.value === "" && type !== "text" ? null : target.value)}
              onKeyDown={(event) => {
                if (event.key === "Backspace" && value === "") editValue(name, null);
                if (event.key !== "Enter" || event.shiftKey) return;
                event.preventDefault();
                runCommand("debug.continue");
              }}
            />
          </label>
        );
      })}
    </div>
  );
}
