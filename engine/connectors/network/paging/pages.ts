import type { Learnt } from "./counted-pages.ts";
import { countedPages } from "./counted-pages.ts";
import { linkedPages } from "./linked-pages.ts";
import type { Answer, PagePlace } from "./page.ts";
import { Page } from "./page.ts";
import type { PagingSettings } from "./settings.ts";
import { isCounted } from "./settings.ts";
import { counted } from "../../../../shared/run-words.ts";

/** Makes the function that gives all the answers to one request, or those `from` one of its pages on. */
export function pager(given: PagingSettings, warn: (message: string) => void) {
  const learnt: Learnt = {};
  return async function* answersFrom(
    address: string,
    send: (address: string) => Promise<Answer>,
    from?: PagePlace,
  ): AsyncGenerator<Answer & { place: PagePlace }> {
    if (given.paging === "none") {
      yield { ...(await send(address)), place: {} };
      return;
    }
    const ask = async (each: string) => new Page(await send(each));
    const pages = isCounted(given)
      ? countedPages(
          { ...given, firstNumber: from?.number ?? given.firstNumber },
          address,
          ask,
          learnt,
          from !== undefined,
        )
      : linkedPages(given, address, ask, from);
    let count = 0;
    for await (const { page, place } of pages) {
      yield { ...page.answer, place };
      if (++count === given.mostPages) return warn(`Stopped after ${counted(count, "page")}. There may be more`);
    }
  };
}
