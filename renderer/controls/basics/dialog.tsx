import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { useState } from "react";
import { Button } from "./button.tsx";
import { Icon } from "./icon.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  width?: number;
  /** Whether closing would lose work. By default it would once something was typed in a dialog that has buttons. */
  edited?: boolean;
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

/** Open for as long as it is rendered. A click beside it closes only one that just shows something. */
export function Dialog({ title, onClose, footer, width = 440, edited, children }: DialogProps) {
  const [typed, setTyped] = useState(false);
  const [asking, setAsking] = useState(false);
  const holdsWork = edited ?? (typed && footer !== undefined);
  const question = (
    <>
      <span className="footer-start dialog-question" role="alert">
        Close and lose your changes?
      </span>
      <Button variant="danger" onClick={onClose}>
        Discard
      </Button>
      <Button variant="primary" autoFocus onClick={() => setAsking(false)}>
        Keep editing
      </Button>
    </>
  );
  return (
    <Radix.Root open onOpenChange={() => (holdsWork ? setAsking(!asking) : onClose())}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content
          className="dialog"
          style={{ width }}
          aria-describedby={undefined}
          onCloseAutoFocus={useFocusReturn()}
          onInteractOutside={(event) => (typed || footer !== undefined) && event.preventDefault()}
          onInput={() => setTyped(true)}
          onPasteCapture={() => setTyped(true)}
        >
          <Radix.Title className="dialog-title">{title}</Radix.Title>
          <div className="dialog-body">{children}</div>
          {(footer || asking) && (
            <div key={String(asking)} className="dialog-footer">
              {asking ? question : footer}
            </div>
          )}
          <Radix.Close className="icon-button dialog-close" aria-label="Close dialog">
            <Icon name="x" />
          </Radix.Close>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
