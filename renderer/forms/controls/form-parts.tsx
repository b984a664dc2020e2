import type { ReactNode } from "react";
import { useState } from "react";
import type { Problem } from "../../../shared/analysis.ts";
import type { SettingPath, SettingSchema } from "../../../shared/settings.ts";
import { Icon } from "../../controls/basics/icon.tsx";
import { Tooltip } from "../../controls/basics/tooltip.tsx";
import { useForm } from "../model/form-context.ts";

export function Explanation({ text }: { text?: string }) {
  if (!text) return null;
  return (
    <Tooltip content={<Prose text={text} />}>
      <span className="form-explanation" aria-hidden>
        <Icon name="info" size={12} />
      </span>
    </Tooltip>
  );
}

/** A setting's heading, with the buttons that belong to it. */
export function Labelled({
  schema,
  path,
  children,
}: {
  schema: SettingSchema;
  path?: SettingPath;
  children?: ReactNode;
}) {
  const { actionsAt } = useForm();
  return (
    <div className="form-label">
      <span>{schema.title}</span>
      <Explanation text={schema.description} />
      <span className="form-actions">
        {path && actionsAt?.(path)}
        {children}
      </span>
    </div>
  );
}

interface ProblemListProps {
  problems: Pick<Problem, "severity" | "message">[];
  /** Said in place of "… needs a value", which would repeat the heading just above. */
  missing?: string;
}

export function ProblemList({ problems, missing }: ProblemListProps) {
  // In a grid, the red outline of an empty cell says all that there is to say.
  return problems
    .filter(({ message }) => !/, row \d+.* needs a value$/.test(message))
    .map(({ severity, message }) => (
      <p key={message} className="form-problem" data-severity={severity}>
        {missing && message.endsWith(" needs a value") ? missing : message}
      </p>
    ));
}

interface FoldProps {
  title: string;
  summary?: string;
  startOpen?: boolean;
  open?: boolean;
  onToggle?(open: boolean): void;
  children: ReactNode;
}

export function Fold({ title, summary, startOpen = false, open: given, onToggle, children }: FoldProps) {
  const [own, setOwn] = useState(startOpen);
  const open = given ?? own;
  return (
    <section className="form-block form-fold">
      <button type="button" aria-expanded={open} onClick={() => (onToggle ?? setOwn)(!open)}>
        <Icon name={open ? "chevron-down" : "chevron-right"} size={14} />
        {title}
        <small>{summary}</small>
      </button>
      {open && children}
    </section>
  );
}

/** Help text, in which `backticks` mark code. */
export function Prose({ text = "" }: { text?: string }) {
  return text.split("`").map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
