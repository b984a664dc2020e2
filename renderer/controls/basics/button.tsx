import type { ComponentProps, KeyboardEvent, MouseEvent } from "react";
import { Icon } from "./icon.tsx";
import { Tooltip } from "./tooltip.tsx";

interface CommonProps extends ComponentProps<"button"> {
  /** Every one of several quick clicks counts, as for zooming. */
  repeats?: boolean;
}

/**
 * A double-click, or Enter held down, acts once. By its second click the button may stand for the next row, or another
 * button may have taken its place.
 */
const actsOnce = {
  onClickCapture(event: MouseEvent) {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  },
  onKeyDownCapture(event: KeyboardEvent) {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  },
};

interface ButtonProps extends CommonProps {
  variant?: "plain" | "primary" | "danger" | "quiet";
  icon?: string;
}

export function Button({ variant = "plain", icon, className = "", repeats, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${className}`}
      data-variant={variant}
      {...(!repeats && actsOnce)}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface IconButtonProps extends CommonProps {
  icon: string;
  /** Its accessible name and its tooltip. */
  label: string;
}

export function IconButton({ icon, label, className = "", repeats, ...rest }: IconButtonProps) {
  return (
    <Tooltip content={label}>
      <button
        type="button"
        className={`icon-button ${className}`}
        aria-label={label}
        {...(!repeats && actsOnce)}
        {...rest}
      >
        <Icon name={icon} />
      </button>
    </Tooltip>
  );
}
