import { create } from "zustand";
import { Button, IconButton } from "./button.tsx";
import { Icon } from "./icon.tsx";

type Tone = "info" | "error";

/** A button in a toast. */
export interface ToastAction {
  label: string;
  run(): unknown;
}

const SHOWN_MILLISECONDS: Record<Tone, number> = { info: 5000, error: 12_000 };

export const useToasts = create<{ toasts: { message: string; tone: Tone; action?: ToastAction }[] }>(() => ({
  toasts: [],
}));

/** For an offer that no longer holds. */
export const dismissAction = (label: string) =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter(({ action }) => action?.label !== label) }));

const dismiss = (gone: object) =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each !== gone) }));

export function toast(message: string, tone: Tone = "info", action?: ToastAction): void {
  const added = { message, tone, action };
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((each) => each.message !== message).slice(-2), added],
  }));
  setTimeout(() => dismiss(added), SHOWN_MILLISECONDS[tone]);
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const toastError = (error: unknown) => toast(messageOf(error), "error");

export function Toasts() {
  return (
    <div className="toasts" aria-live="polite">
      {useToasts(({ toasts }) => toasts).map((each) => (
        <div
          key={each.message}
          className="toast"
          data-tone={each.tone}
          role={each.tone === "error" ? "alert" : undefined}
        >
          <Icon name={each.tone === "error" ? "circle-alert" : "info"} />
          <span>{each.message}</span>
          {each.action && (
            <Button
              onClick={() => {
                dismiss(each);
                each.action!.run();
              }}
            >
              {each.action.label}
            </Button>
          )}
          <IconButton icon="x" label="Dismiss" onClick={() => dismiss(each)} />
        </div>
      ))}
    </div>
  );
}
