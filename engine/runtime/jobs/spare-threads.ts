import { Thread } from "../../base/threads/thread.ts";
import type { Part } from "../../base/threads/parts.ts";
import type { ChildThread, ChildThreadParent } from "./child-protocol.ts";

/** Starting a thread costs as much as dozens of small runs, so one that is free waits this long for the next. */
const SPARE_MILLISECONDS = 1000;

interface LentThread {
  thread: Thread<ChildThread>;
  /** Its functions are replaced for each borrower. */
  parent: ChildThreadParent;
}

const spare = new Map<LentThread, NodeJS.Timeout>();

function takeThread(parent: ChildThreadParent): LentThread {
  for (const [lent, timer] of spare) {
    clearTimeout(timer);
    spare.delete(lent);
    if (!lent.thread.isAlive) continue;
    lent.thread.keepProcessAlive(true);
    Object.assign(lent.parent, parent);
    return lent;
  }
  const own = { ...parent };
  return { thread: new Thread("child-worker.js", own), parent: own };
}

function giveBack(lent: LentThread): void {
  function end(): void {
    spare.delete(lent);
    void lent.thread.end();
  }
  lent.thread.keepProcessAlive(false);
  spare.set(lent, setTimeout(end, SPARE_MILLISECONDS).unref());
}

/** A thread that reports to `parent`, in the shape of a part that another worker does. */
export function lendThread(parent: ChildThreadParent): Part<ChildThread> {
  const lent = takeThread(parent);
  const { thread } = lent;
  return {
    call: (name, ...values) => thread.call(name, ...values),
    end: () => thread.end(),
    release: () => giveBack(lent),
  };
}
