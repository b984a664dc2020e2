import type { ComponentProps, MouseEvent } from "react";
import type { Place } from "../state/window/place.ts";
import { addressOf, goTo } from "../state/window/place.ts";

export function Link({ to, ...rest }: { to: Place } & ComponentProps<"a">) {
  function follow(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    goTo(to);
  }
  return <a href={addressOf(to)} onClick={follow} {...rest} />;
}
