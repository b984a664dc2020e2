import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { useState } from "react";
import { Icon } from "./icon.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  width?: number;
  children?: ReactNode;
}

/** Gives the focus back to what had it when the calling component appeared. */
export function useFocusReturn() {
  const [earlier] = useState(() => document.activeElement);
  return (event: Event) => {
    event.preventDefault();
    if (earlier instanceof HTMLElement && document.activeElement === document.body) earlier.focus();
  };
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, footer, width = 440, children }: DialogProps) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content
          className="dialog"
          style={{ width }}
          aria-describedby={undefined}
          onCloseAutoFocus={useFocusReturn()}
        >
          <Radix.Title className="dialog-title">{title}</Radix.Title>
          <div className="dialog-body">{children}</div>
          {footer && <div className="dialog-footer">{footer}</div>}
          <Radix.Close className="icon-button dialog-close" aria-label="Close dialog">
            <Icon name="x" />
          </Radix.Close>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
