import type { ComponentProps, ReactNode, SubmitEvent } from "react";
import { useId, useState } from "react";
import { Button, Dialog, messageOf } from "../controls/basics/index.ts";
import { showOverlay } from "../controls/basics/overlays.tsx";

type Submit = (values: Record<string, string>) => Promise<void>;

export function Text({ label, hint, ...input }: { label: string; hint?: string } & ComponentProps<"input">) {
  return (
    <label>
      {label}
      <input className="input" {...input} />
      {hint && <small className="muted">{hint}</small>}
    </label>
  );
}

/** Sends a form once at a time, and says why the server refused it. */
export function useSubmit(submit: Submit) {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  function onSubmit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (state.busy) return;
    setState({ busy: true });
    submit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>).then(
      () => setState({}),
      (error: unknown) => setState({ error: messageOf(error) }),
    );
  }
  return { onSubmit, busy: state.busy, problem: state.error && <p role="alert">{state.error}</p> };
}

interface FormRequest {
  title: string;
  button: string;
  fields: ReactNode;
  submit: Submit;
}

function FormDialog({ title, button, fields, submit, close }: FormRequest & { close(): void }) {
  const id = useId();
  const { onSubmit, busy, problem } = useSubmit((values) => submit(values).then(close));
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button type="submit" form={id} variant="primary" disabled={busy}>
        {button}
      </Button>
    </>
  );
  return (
    <Dialog title={title} footer={footer} edited={false} onClose={close}>
      <form id={id} className="question" onSubmit={onSubmit}>
        {fields}
        {problem}
      </form>
    </Dialog>
  );
}

export const showFormDialog = (form: FormRequest) =>
  showOverlay((close) => <FormDialog {...form} close={() => close()} />);
