import type { ReactNode } from "react";
import { useId, useState } from "react";
import { Button, Dialog, messageOf } from "../../controls/basics/index.ts";
import "./transform.css";

interface ActionDialogProps {
  title: string;
  button: string;
  disabled?: boolean;
  width?: number;
  /** Whether closing would lose work. */
  edited?: boolean;
  /** What it throws is shown, and the dialog stays. */
  act(form: FormData): Promise<void>;
  close(): void;
  children: ReactNode;
}

/** Asks for what a grid action needs to know. */
export function ActionDialog({
  title,
  button,
  disabled,
  width,
  edited = false,
  act,
  close,
  children,
}: ActionDialogProps) {
  const id = useId();
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);
  function submit(form: HTMLFormElement) {
    setBusy(true);
    act(new FormData(form)).then(close, (thrown) => {
      setError(messageOf(thrown));
      setBusy(false);
    });
  }
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button variant="primary" type="submit" form={id} disabled={disabled}>
        {button}
      </Button>
    </>
  );
  return (
    <Dialog title={title} width={width} edited={edited} onClose={close} footer={footer}>
      <form
        id={id}
        className="question transform-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (!busy) submit(event.currentTarget);
        }}
      >
        {children}
        {error && <p role="alert">{error}</p>}
      </form>
    </Dialog>
  );
}
