import "./help.css";
import { Command } from "cmdk";
import { useEffect, useRef, useState } from "react";
import type { Article } from "../../../shared/api/manual.ts";
import { Button, Dialog, Empty, IconButton, Segmented } from "../../controls/basics/index.ts";
import { makeRoomForManual } from "../../state/window/layout.ts";
import { ArticlePage } from "./article-page.tsx";
import { ANCHOR_PREFIX, FollowLink, GuidePage } from "./guide-page.tsx";
import { guides, targetOf } from "./guides.ts";
import type { Place, Topic } from "./topics.ts";
import { foundIn, keyOf, placeAt } from "./topics.ts";

const books = [
  { value: "guides", label: "Guides" },
  { value: "steps", label: "Steps" },
  { value: "entries", label: "Entries" },
  { value: "functions", label: "Functions" },
] as const;

/** The heading that a link leads to, or else the first part of a guide that has the text which is looked for. */
function partToShow(page: HTMLElement, { topic, anchor }: Place, text: string) {
  if (anchor) return page.querySelector(`#${CSS.escape(ANCHOR_PREFIX + anchor)}`);
  const wanted = text.trim().toLowerCase();
  if (!wanted || topic.book !== "guides") return undefined;
  const parts = ["h2, h3, h4, h5", "p, li, tr, pre"].flatMap((tags) => [...page.querySelectorAll(tags)]);
  return parts.find((part) => part.textContent.toLowerCase().includes(wanted));
}

interface Props {
  articles: Article[];
  /** By default the front page. */
  first?: Article;
  close(): void;
}

export function ManualDialog({ articles, first, close }: Props) {
  const topics: Topic[] = [...guides, ...articles];
  const [place, setPlace] = useState<Place>({ topic: first ?? guides[0] });
  const [earlier, setEarlier] = useState<(Place & { scrollTop: number })[]>([]);
  const [text, setText] = useState("");
  // A list whose items change selects its first, so each jump gets a new list, which starts at the page that is shown.
  const [jumps, setJumps] = useState(0);
  /** Its matches come first, also while a match of another book is read. */
  const [searchedBook, setSearchedBook] = useState(place.topic.book);
  const [page, setPage] = useState<HTMLElement | null>(null);
  const [isBeside, setBeside] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const returnTo = useRef<number>(undefined);

  const open = text.trim() ? searchedBook : place.topic.book;
  const others = text.trim() ? books.map(({ value }) => value).filter((book) => book !== open) : [];
  const found = [open, ...others].flatMap((book) => foundIn(topics, book, text));
  const shown = found.find((topic) => keyOf(topic) === keyOf(place.topic)) ?? found.at(0);

  useEffect(() => {
    if (!page) return;
    page.scrollTo({ top: returnTo.current ?? 0 });
    if (returnTo.current === undefined) partToShow(page, place, text)?.scrollIntoView();
    returnTo.current = undefined;
  }, [page, place, text]);

  useEffect(() => {
    const frame = requestAnimationFrame(() =>
      list.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" }),
    );
    return () => cancelAnimationFrame(frame);
  }, [text]);

  useEffect(() => (isBeside ? makeRoomForManual() : undefined), [isBeside]);

  function goTo(next: Place) {
    setText("");
    setJumps(jumps + 1);
    setPlace(next);
    page?.focus();
  }
  function followLink(link: string) {
    const next = shown && placeAt(topics, targetOf(link, keyOf(shown)));
    if (!next) return undefined;
    return () => {
      setEarlier([...earlier, { topic: shown, scrollTop: page?.scrollTop ?? 0 }]);
      goTo(next);
    };
  }
  function goBack() {
    const last = earlier.at(-1)!;
    returnTo.current = last.scrollTop;
    setEarlier(earlier.slice(0, -1));
    goTo(last);
  }
  function choose(matches: (topic: Topic) => boolean) {
    const topic = topics.find(matches);
    if (topic && !matches(place.topic)) setPlace({ topic });
  }
  function find(wanted: string) {
    if (!text.trim()) setSearchedBook(place.topic.book);
    setText(wanted);
    setPlace({ topic: place.topic });
  }
  const back = <IconButton icon="arrow-left" label="Back" disabled={earlier.length === 0} onClick={goBack} />;
  const article = shown && (
    <article ref={setPage} aria-label={shown.label} tabIndex={0}>
      <FollowLink value={followLink}>
        {shown.book === "guides" ? <GuidePage guide={shown} /> : <ArticlePage article={shown} />}
      </FollowLink>
    </article>
  );
  if (isBeside) {
    return (
      <aside className="manual manual-beside" aria-label="Manual">
        <div className="manual-books">
          {back}
          <Button onClick={() => setBeside(false)}>All pages</Button>
          <IconButton icon="x" label="Close the manual" onClick={close} />
        </div>
        {article}
      </aside>
    );
  }
  return (
    <Dialog title="Manual" width={1120} onClose={close}>
      <div className="manual-keep">
        <Button onClick={() => setBeside(true)}>Keep open beside the work</Button>
      </div>
      <div className="manual">
        <div>
          <div className="manual-books">
            {back}
            <Segmented<Topic["book"]>
              label="Part of the manual"
              value={place.topic.book}
              options={books}
              onChange={(book) => {
                setSearchedBook(book);
                choose((topic) => topic.book === book);
              }}
            />
          </div>
          <Command
            key={jumps}
            label="Find in the manual"
            shouldFilter={false}
            disablePointerSelection
            value={shown && keyOf(shown)}
            onValueChange={(key) => choose((topic) => keyOf(topic) === key)}
          >
            <Command.Input
              autoFocus={jumps === 0}
              className="input"
              placeholder="Find, by Kettle's name too"
              value={text}
              onValueChange={find}
            />
            <Command.List ref={list} label="Pages">
              {found.map((topic) => (
                <Command.Item key={keyOf(topic)} value={keyOf(topic)} className="menu-item">
                  <span className="truncate">{topic.label}</span>
                  {"group" in topic ? <kbd aria-hidden>{topic.group}</kbd> : text && <kbd aria-hidden>Guide</kbd>}
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </div>
        {article ?? (
          <Empty icon="search" title="Nothing matches">
            Try another word.
          </Empty>
        )}
      </div>
    </Dialog>
  );
}
