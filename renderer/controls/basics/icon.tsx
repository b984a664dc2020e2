import type { LucideIcon, LucideProps } from "lucide-react";
import * as lucide from "lucide-react";
import type { StepType } from "../../../shared/analysis.ts";

// All of Lucide is bundled, so that a step or a plugin may name any icon.
const icons = lucide as unknown as Record<string, LucideIcon | undefined>;

/** `name` is that of a Lucide icon, as in `file-text`. */
export function Icon({ name, size = 14, ...rest }: { name: string } & LucideProps) {
  const Drawing = icons[name.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase())] ?? lucide.Box;
  return <Drawing size={size} aria-hidden {...rest} />;
}

/** A step's icon on a tile in the colour of its group. A type that is not installed gets a question mark. */
export function StepIcon({ type, size = 22 }: { type: StepType | undefined; size?: number }) {
  return (
    <span className="step-icon" data-group={type?.group} style={{ width: size, height: size }}>
      <Icon name={type?.icon ?? "circle-help"} size={Math.round(size * 0.58)} />
    </span>
  );
}
