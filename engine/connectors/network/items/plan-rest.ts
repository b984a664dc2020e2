import { findField } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { variablesIn } from "../../../../shared/variables.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { redactWhole } from "../../../base/secrets.ts";
import { Batch } from "../../../data/batch.ts";
import { constantColumn } from "../../../data/column.ts";
import type { Reject } from "../../../data/value.ts";
import type { Marker } from "../../../sdk/markers.ts";
import type { Position, PositionPlan } from "../../../sdk/position.ts";
import { failureOf, namedFields } from "../../../sdk/row-by-row.ts";
import type { PlanContext, StepPlan, StepRun } from "../../../sdk/step.ts";
import { withChildOutputs } from "../../formats/records/nested-source.ts";
import { checkChildren } from "../../formats/records/nesting.ts";
import type { RawRecord } from "../../formats/records/record.ts";
import { NoToken, placeOf, withoutToken } from "../answer.ts";
import { baseAddressOf } from "../api/session.ts";
import type { HttpRequest } from "../http.ts";
import { demandNoMorePages, demandNoMorePagesOfList } from "../paging/detect-paging.ts";
import type { Answer } from "../paging/page.ts";
import { Page } from "../paging/page.ts";
import { pager } from "../paging/pages.ts";
import { checkPaging } from "../paging/settings.ts";
import type { CursorPosition } from "./cursor-window.ts";
import { withItemFields, withTypeAdvice } from "./detect-items.ts";
import { listFields } from "../../formats/records/nesting.ts";
import { withEdits } from "./edited-items.ts";
import type { CursorProgress } from "./item-cursor.ts";
import { hasPlaceholder, keyPositions, planCursor } from "./item-cursor.ts";
import { hashOfCells, sourceName } from "./item-identity.ts";
import { LastItems } from "./last-items.ts";
import { itemReader } from "./item-reader.ts";
import { missingFields } from "./missing-fields.ts";
import { PageMarkers } from "./page-markers.ts";
import type { RestSettings } from "./requests.ts";
import { onlyReads, planRequests, withItemsCounted } from "./requests.ts";
import { givesItems, readingOf } from "./settings.ts";

const PREVIEW_PAGES = 5;

function checkCursor(given: RestSettings, isSource: boolean): void {
  const { cursor, url, body, parameters } = given;
  const refuse = (message: string) => new SettingError("cursor", message);
  if (!cursor) return;
  if (!givesItems(given)) throw refuse('A cursor needs the items of the answers. Press Detect, or set "Items"');
  if (!isSource) throw refuse("A step with a cursor takes no hop");
  if (!onlyReads(given))
    throw refuse('A cursor is for requests that only read. If this one does, turn on "The request only reads"');
  if (given.paging !== "none" && given.mostPages)
    throw new SettingError("mostPages", "With a cursor all pages must be read, or their items would be passed over");
  if (hasPlaceholder(url, body, parameters) && !cursor.start)
    throw new SettingError(["cursor", "start"], "The first run needs a value for {cursor}");
}

function identityOf(given: RestSettings, { environment }: PlanContext): PositionPlan["identify"] {
  const { connection, method, url = "", parameters, body, rows, cursor, fields } = given;
  const field = fields[findField(fields, cursor!.field)] ?? { name: cursor!.field };
  const selecting = (all: unknown) => JSON.stringify(all ?? null);
  return (written) => {
    const base = connection ? baseAddressOf(connection, environment) : url;
    const sent = parameters.filter((parameter) => parameter.in !== "header");
    const variables = variablesIn(selecting([written.url, written.body, written.parameters])).toSorted();
    const values = [...new Set(variables)].map((name) => redactWhole(environment.filledValue(name) ?? ""));
    return {
      place: URL.canParse(base) ? placeOf(new URL(base)) : base,
      selection: redactWhole(selecting([method, url, sent, body, rows])),
      essence: redactWhole(
        selecting([url.split("?")[0].replace(/^\w+:\/\/[^/]*/, ""), sourceName(field).toLowerCase(), values]),
      ),
    };
  };
}

/** The rows of one answer, and what a resumed run knows it by. */
interface Portion {
  items: RawRecord[];
  content(): unknown;
  batches(): Iterable<Batch>;
}

export async function planRest(written: RestSettings, context: PlanContext): Promise<StepPlan> {
  const given = withItemsCounted(written);
  const isSource = !context.inputs[MAIN];
  checkPaging(given);
  checkChildren(given);
  checkCursor(given, isSource);
  const openRequests = await planRequests(given, context);
  const limited =
    context.preview && !context.environment.data.previewsAllRows
      ? { ...given, mostPages: Math.min(PREVIEW_PAGES, given.mostPages ?? Infinity) }
      : given;
  // A request that changes something is never sent just to look.
  const paging = { ...limited, checkShifts: given.checkShifts && onlyReads(given) && !context.preview };
  const { nesting } = readingOf(given);
  const settings = givesItems(given) ? await withItemFields(given, context) : undefined;
  const added = namedFields(settings ? { ...given, answerField: "" } : given, {
    answerField: "text",
    statusField: "integer",
    millisecondsField: "integer",
    headersField: "text",
  });
  const reader = settings && itemReader(nesting, settings, added.fields, context);
  const cursor =
    given.cursor &&
    planCursor(given.cursor, settings!, [...settings!.fields, ...listFields(nesting, settings!)], context);
  const key = settings ? keyPositions(settings) : [];

  const columnsOf = (answer: Answer) =>
    added.columns({
      answerField: reader ? null : withoutToken(answer.text, answer),
      statusField: answer.status,
      millisecondsField: answer.milliseconds,
      headersField: given.headersField ? withoutToken(JSON.stringify(answer.speltHeaders), answer) : null,
    });

  async function open(run: StepRun) {
    const requests = await openRequests(run.signal);
    const answersFrom = pager(paging, (message) => run.log.warn(message));
    const base = isSource || reader ? run.source() : 0;
    let made = run.start?.from?.rows ?? 0;

    const edits = new WeakSet<RawRecord>();
    // A preview reads only some of the items.
    const checksPaths = settings && given.requirePaths !== false && !context.preview;
    const missing = checksPaths ? missingFields(nesting, settings, given.requirePaths === true) : undefined;

    function senderOf(request: HttpRequest) {
      const send = requests.sender(request);
      return async (url: string) => {
        const answer = await send(url);
        if (!onlyReads(given)) run.count("output", 1);
        else if (!reader) run.count("input", 1);
        return answer;
      };
    }

    async function portionOf(
      answer: Answer,
      row: Batch,
      isFirst: boolean,
      choose = (all: RawRecord[]) => all,
    ): Promise<Portion> {
      const framed = row.append(columnsOf(answer));
      if (!reader) {
        // Where rows bring the requests, they may be those for the pages.
        if (isSource && given.paging === "none" && onlyReads(given)) demandNoMorePagesOfList(new Page(answer));
        const content = () => new Page(answer).content;
        return {
          items: [],
          content,
          batches: () => [isSource ? Batch.of(framed.columns, Float64Array.of(base + ++made)) : framed],
        };
      }
      const all = await reader.itemsOf(answer, !isFirst || given.mayLackItems);
      await missing?.note(all);
      if (given.paging === "none" && given.rows !== "$") demandNoMorePages(new Page(answer), all.length);
      else if (isSource && given.paging === "none" && onlyReads(given)) demandNoMorePagesOfList(new Page(answer));
      return {
        items: all,
        content: () => all.map((item) => hashOfCells(item, key)),
        batches() {
          const items = choose(all);
          run.count("input", items.length);
          const first = base + made + 1;
          made += items.length;
          for (const [at, item] of items.entries()) if (edits.has(item)) run.position!.edits!.add(first + at);
          return reader.batches(items, framed, first, run);
        },
      };
    }

    async function* read(): AsyncGenerator<Batch | Marker> {
      const row = Batch.of([], Float64Array.of(base));
      const markers = run.start && new PageMarkers(run.start);
      const stored = run.position as Position<CursorPosition> | undefined;
      const openCursor = (own?: Position<CursorPosition>, progress?: CursorProgress) =>
        cursor!.open(own, run.log, markers && { cursor: progress });
      const news = stored?.edits
        ? withEdits(openCursor, stored, edits, markers?.cursor)
        : cursor && openCursor(stored, markers?.cursor);
      const whole = requests.requestFor(row);
      const request = news?.request(whole) ?? whole;
      const hasEnded = run.start?.from?.isLast;
      const from = hasEnded ? undefined : markers?.begin(request);
      let isFirst = !from;
      const isReplacing =
        key.length > 0 && !run.isResumable && !context.preview && run.replacingOutputs?.().includes(MAIN);
      const lastItems = isReplacing ? new LastItems(settings!.fields, key, run) : undefined;
      const held: Portion[] = [];
      async function* allPages() {
        for await (const answer of pager(paging, () => {})(request.url, senderOf(request)))
          yield await reader!.itemsOf(answer, true);
      }
      for await (const answer of hasEnded ? [] : answersFrom(request.url, senderOf(request), from)) {
        const portion = await portionOf(answer, row, isFirst, lastItems?.among ?? news?.newAmong);
        isFirst = false;
        if (markers?.isRepeat(answer.place, portion.content())) continue;
        await news?.recallFor(portion.items, allPages);
        if (lastItems) {
          lastItems.add(news?.newAmong(portion.items) ?? portion.items);
          held.push(portion);
          continue;
        }
        yield* portion.batches();
        if (!markers?.isDue(made)) continue;
        missing?.check();
        yield markers.after(made, news?.progress());
      }
      missing?.check(run.log);
      lastItems?.report();
      for (const portion of held) yield* portion.batches();
      const last = markers?.after(made, news?.progress(), true);
      news?.move();
      if (last) yield last;
    }

    /** With items, a rejected row has their fields too. */
    function padded(row: Batch): Batch {
      const rest = reader!.rejectedFields.slice(row.width);
      return row.append(rest.map(({ type }) => constantColumn(type, null, 1))).detached();
    }

    return {
      read: isSource ? read : undefined,
      async *process(row: Batch, reject: Reject) {
        let pages = 0;
        try {
          const request = requests.requestFor(row);
          for await (const answer of answersFrom(request.url, senderOf(request))) {
            const portion = await portionOf(answer, row, pages === 0);
            pages++;
            yield* portion.batches();
          }
          if (pages === 0) run.dropped(1);
        } catch (error) {
          if (error instanceof NoToken) throw error;
          // Its earlier pages have gone on, so the row cannot be set aside as if nothing had come of it.
          if (pages > 0) throw new Error(`At page ${pages + 1}: ${messageOf(error)}`, { cause: error });
          const fail = reader ? run.rejecter(padded(row)) : reject;
          fail(0, failureOf(error, "REQUEST_FAILED", "made a request that failed", run.signal));
        }
      },
      finish() {
        if (!isSource) missing?.check(run.log);
        return [];
      },
      retry: isSource ? reader?.retry : undefined,
      close: requests.close,
    };
  }

  const common = {
    fields: reader?.fields ?? [...context.input, ...added.fields],
    rejectedFields: reader?.rejectedFields,
    judgeAgain: reader?.judgeAgain,
    effects: !onlyReads(given),
    open,
  };
  const position = cursor && {
    ...cursor.position,
    identify: identityOf({ ...given, fields: settings!.fields as RestSettings["fields"] }, context),
  };
  const plan: StepPlan = isSource
    ? { ...common, kind: "source", givesMarkers: true, position: position as PositionPlan | undefined }
    : {
        ...common,
        kind: "ordered",
        rows: reader ? "replaces" : "expands",
        lacksRetry: reader !== undefined,
        independentRows: true,
        copies: true,
        mostRows: 1,
      };
  if (!settings) return plan;
  return withTypeAdvice(withChildOutputs(plan, nesting, settings, added.fields.length, context), given);
}
