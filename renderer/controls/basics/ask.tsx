import { useId, useState } from "react";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import type { MenuItem } from "./menu.tsx";
import { MenuAt } from "./menu.tsx";
import { showOverlay } from "./overlays.tsx";
import { messageOf } from "./toast.tsx";

/** Gives the answer that was chosen, or nothing for Cancel. The last answer is the main one. */
export function ask<const Answer extends string>(title: string, text: string, answers: Answer[]) {
  return showOverlay<Answer>((close) => (
    <Dialog
      title={title}
      onClose={() => close()}
      footer={
        <>
          <Button onClick={() => close()}>Cancel</Button>
          {answers.map((answer, index) => {
            const main = index === answers.length - 1;
            return (
              <Button key={answer} variant={main ? "primary" : "plain"} autoFocus={main} onClick={() => close(answer)}>
                {answer}
              </Button>
            );
          })}
        </>
      }
    >
      <p>{text}</p>
    </Dialog>
  ));
}

interface TextQuestion {
  title: string;
  label: string;
  value?: string;
  button: string;
  /** Acts on the text. What it throws is shown, and the dialog stays. */
  accept?(text: string): unknown;
}

function TextDialog({
  title,
  label,
  value = "",
  button,
  accept,
  close,
}: TextQuestion & { close(text?: string): void }) {
  const [text, setText] = useState(value);
  const [error, setError] = useState<string>();
  const form = useId();
  const submit = async () => {
    try {
      await accept?.(text.trim());
      close(text.trim());
    } catch (thrown) {
      setError(messageOf(thrown));
    }
  };
  return (
    <Dialog
      title={title}
      edited={false}
      onClose={() => close()}
      footer={
        <>
          <Button onClick={() => close()}>Cancel</Button>
          <Button variant="primary" type="submit" form={form} disabled={!text.trim()}>
            {button}
          </Button>
        </>
      }
    >
      <form
        id={form}
        className="question"
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <label>
          {label}
          <input className="input" value={text} onChange={(event) => setText(event.target.value)} />
        </label>
        {error && <p role="alert">{error}</p>}
      </form>
    </Dialog>
  );
}

export const askText = (question: TextQuestion) =>
  showOverlay<string>((close) => <TextDialog {...question} close={close} />);

export function showMenu({ clientX, clientY }: { clientX: number; clientY: number }, items: MenuItem[]): void {
  void showOverlay((close) => <MenuAt x={clientX} y={clientY} items={items} onClose={() => close()} />);
}
