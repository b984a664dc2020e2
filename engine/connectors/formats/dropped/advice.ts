import { dropSettings } from "./settings.ts";

/** Advice that ends a message: its last sentence, or the second choice in that. It names a setting as `Label (key)`. */
const ADVICE = /(?:\. Set(?: Separator, or)?|, or) [A-Z][a-z ]+ \((\w+)\)[a-z ]*$/;

/** The readers advise on the settings of Text file input and Excel input, most of which a drop folder lacks. */
export const withOwnAdvice = (message: string) =>
  message.replace(ADVICE, (advice, key) => (key in dropSettings.shape ? advice : ""));
