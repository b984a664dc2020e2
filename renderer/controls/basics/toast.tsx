import { create } from "zustand";
import { IconButton } from "./button.tsx";
import { Icon } from "./icon.tsx";

type Tone = "info" | "error";

const SHOWN_MILLISECONDS: Record<Tone, number> = { info: 5000, error: 12_000 };

const useToasts = create<{ toasts: { message: string; tone: Tone }[] }>(() => ({ toasts: [] }));

const dismiss = (gone: object) =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each !== gone) }));

export function toast(message: string, tone: Tone = "info"): void {
  const added = { message, tone };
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
          <IconButton icon="x" label="Dismiss" onClick={() => dismiss(each)} />
        </div>
      ))}
    </div>
  );
}
