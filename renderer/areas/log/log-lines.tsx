import { useCallback, useLayoutEffect, useRef, useState } from "react";
import type { LogFilter } from "../../../shared/api/runs.ts";
import type { LogLine } from "../../../shared/run.ts";
import { formatTime } from "../../../shared/run-words.ts";
import { ROW_HEIGHT, useViewport } from "../../controls/basics/use-viewport.ts";
import { selectStep } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { Marked } from "../../controls/basics/marked.tsx";
import { useLatest } from "../../controls/basics/use-latest.ts";
import { Dialog, IconButton } from "../../controls/basics/index.ts";

/** Lines are fetched in steps of this many, with as many to spare on each side. */
const STRIDE = 50;
const SHOWN_CHARACTERS = 1000;

function Line({ line, top, search, onOpen }: { line: LogLine; top: number; search?: string; onOpen(): void }) {
  const { step, level, warning, message } = line;
  const severity = level === "error" ? "error" : warning ? "warning" : undefined;
  return (
    <div className="log-line" data-severity={severity} style={{ top, height: ROW_HEIGHT }} onDoubleClick={onOpen}>
      <time className="muted">{formatTime(line.time).slice(11)}</time>{" "}
      {step === undefined ? (
        <span className="log-step truncate muted">{line.flow}</span>
      ) : (
        <button type="button" className="log-step truncate" title={`Show ${step}`} onClick={() => selectStep(step)}>
          <Marked text={step} parts={[search]} />
        </button>
      )}{" "}
      {severity && <b>{severity === "error" ? "Error " : "Warning "}</b>}
      <span className="log-message truncate">
        <Marked text={message.slice(0, SHOWN_CHARACTERS)} parts={[search]} />
      </span>
      <IconButton icon="maximize-2" label="Show the whole line" onClick={onOpen} />
    </div>
  );
}

/** Only the lines in view exist. It keeps to the end of the log until the user scrolls away. */
export function LogLines({ run, filter, total }: { run: string; filter: LogFilter; total: number }) {
  const scroller = useRef<HTMLDivElement>(null);
  const view = useViewport(scroller, total, 0);
  const following = useRef(true);
  const [opened, setOpened] = useState<LogLine>();
  useLayoutEffect(() => {
    if (following.current) scroller.current!.scrollTop = view.scrollHeight;
  }, [total, view.scrollHeight, view.height]);

  const start = Math.max(0, (Math.floor(view.first / STRIDE) - 1) * STRIDE);
  const end = Math.min(total, (Math.ceil(view.last / STRIDE) + 1) * STRIDE);
  const { answer } = useLatest(
    useCallback(
      async () => ({ start, ...(await host.readLog(run, filter, start, end - start)) }),
      [run, filter, start, end],
    ),
  );
  const shown = (answer?.lines ?? [])
    .map((line, index) => ({ line, row: answer!.start + index }))
    .filter(({ row }) => row >= view.first && row <= view.last);
  return (
    <div
      ref={scroller}
      role="log"
      aria-label="Log lines"
      aria-live="off"
      tabIndex={0}
      className="log-lines"
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        following.current =
          scrollTop + clientHeight >= scrollHeight - 2 || (following.current && scrollTop >= view.top);
      }}
    >
      <div style={{ height: view.scrollHeight }}>
        <div className="log-pane" style={{ height: Math.min(view.height, view.scrollHeight) }}>
          {shown.map(({ line, row }) => (
            <Line
              key={row}
              line={line}
              top={row * ROW_HEIGHT - Math.round(view.offset)}
              search={filter.search}
              onOpen={() => setOpened(line)}
            />
          ))}
        </div>
      </div>
      {opened && (
        <Dialog
          title={`${opened.step ?? opened.flow}, ${formatTime(opened.time)}`}
          width={720}
          onClose={() => setOpened(undefined)}
        >
          <pre className="log-whole">{opened.message}</pre>
        </Dialog>
      )}
    </div>
  );
}
