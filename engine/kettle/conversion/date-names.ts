import type { NameForm } from "../../data/masks/presets.ts";

/** The languages whose months and days are known to be written as Kettle writes them. */
export const LANGUAGES_AS_IN_JAVA = ["en", "de", "es", "fr", "it", "nl", "pt"];

const capitalised = (name: string) => name[0].toUpperCase() + name.slice(1);

/** Java 8's name of a month or a day, from today's. */
export function javaDateName(name: string, { letter, long, language, alone }: NameForm): string {
  if (letter === "E" && language === "pt") return capitalised(long ? name : name.slice(0, 3));
  if (letter !== "M") return name;
  if (!long) return /^(de|es|pt)$/.test(language) ? name.slice(0, 3) : name;
  return language === "pt" || (language === "it" && alone) ? capitalised(name) : name;
}
