import { Tooltip } from "radix-ui";
import { lazy, Suspense, useCallback, useEffect, useState } from "react";
import type { ServerOverview } from "../../shared/api/board.ts";
import type { Caller } from "../../shared/server-api.ts";
import { Boundary } from "../controls/basics/boundary.tsx";
import { Icon, IconButton, Menu } from "../controls/basics/index.ts";
import { Overlays } from "../controls/basics/overlays.tsx";
import { Toasts } from "../controls/basics/toast.tsx";
import { usePolled } from "../controls/basics/use-polled.ts";
import { board, request, useSession } from "../server.ts";
import { usePlace } from "../state/window/place.ts";
import { usePreferences, useTheme } from "../state/window/preferences.ts";
import { recall, remember } from "../state/window/remembered.ts";
import { Link } from "./link.tsx";
import { OverviewPage } from "./overview-page.tsx";
import { RunsPage } from "./runs-page.tsx";
import { SchedulesPage } from "./schedules-page.tsx";
import { changePassword, SignIn, signOut } from "./session.tsx";

const REFRESH_MILLISECONDS = 3000;

/** The canvas and the charts are most of the code, and the first page needs neither. */
const RunPage = lazy(async () => ({ default: (await import("./run-page.tsx")).RunPage }));

const pages = { Overview: undefined, Runs: "runs", Schedules: "schedules" };

function TopBar({ project, caller }: { project?: string; caller: Caller }) {
  const { page, run } = usePlace();
  const theme = useTheme() === "dark" ? "light" : "dark";
  function changeTheme() {
    remember("theme", theme);
    usePreferences.setState({ theme });
  }
  const items = [
    { label: caller.name, hint: caller.role, disabled: true, section: "who" },
    { label: "Change your password…", run: changePassword },
    { label: "Sign out", run: signOut },
  ];
  return (
    <header className="board-bar">
      <Link to={{}} className="brand" aria-label={project ?? "Samovar"}>
        <span className="logo" />
        <span className="truncate">{project ?? "Samovar"}</span>
      </Link>
      <nav aria-label="Pages">
        {Object.entries(pages).map(([label, key]) => (
          <Link key={label} to={{ page: key }} aria-current={(run ? "runs" : page) === key ? "page" : undefined}>
            {label}
          </Link>
        ))}
      </nav>
      <IconButton icon={theme === "dark" ? "moon" : "sun"} label={`Use the ${theme} theme`} onClick={changeTheme} />
      <Menu items={items}>
        <button type="button" className="avatar" aria-label={`Signed in as ${caller.name}`}>
          {caller.name.slice(0, 1)}
        </button>
      </Menu>
    </header>
  );
}

const Notice = ({ text }: { text: string }) => (
  <div className="banner" data-urgent role="status">
    <Icon name="triangle-alert" />
    <p>{text}</p>
  </div>
);

function Page({ overview, ...period }: { overview: ServerOverview; hours: number; onHours(hours: number): void }) {
  const { page, flow, status } = usePlace();
  if (page === "runs") return <RunsPage key={`${flow} ${status}`} overview={overview} />;
  return page === "schedules" ? (
    <SchedulesPage overview={overview} />
  ) : (
    <OverviewPage overview={overview} {...period} />
  );
}

function SignedIn({ caller }: { caller: Caller }) {
  const { run, page } = usePlace();
  const [hours, setHours] = useState(() => recall<number>("hours") ?? 24);
  const { answer: overview, error } = usePolled(
    useCallback(() => board.overview(hours), [hours]),
    run ? 10 * REFRESH_MILLISECONDS : REFRESH_MILLISECONDS,
  );
  const project = overview?.project;
  useEffect(() => void (document.title = [project, "Samovar"].filter(Boolean).join(" · ")), [project]);
  function changeHours(chosen: number) {
    remember("hours", chosen);
    setHours(chosen);
  }
  return (
    <div className="board">
      <TopBar project={project} caller={caller} />
      {error && <Notice text={`${error}. What you see may be out of date.`} />}
      {!run && overview?.problems.slice(0, 3).map((problem) => <Notice key={problem} text={problem} />)}
      <main key={run ?? page}>
        <Boundary>
          <Suspense>
            {run ? <RunPage id={run} /> : overview && <Page overview={overview} hours={hours} onHours={changeHours} />}
          </Suspense>
        </Boundary>
      </main>
    </div>
  );
}

const findCaller = async () => useSession.setState({ caller: await request<Caller>("GET", "session") });

const isKnown = () => true;

function Connecting() {
  const { error } = usePolled(findCaller, REFRESH_MILLISECONDS, isKnown);
  return error && <Notice text={error} />;
}

export function Board() {
  const { caller } = useSession();
  return (
    <Tooltip.Provider delayDuration={450} disableHoverableContent>
      {caller ? <SignedIn caller={caller} /> : caller === null ? <SignIn /> : <Connecting />}
      <Overlays />
      <Toasts />
    </Tooltip.Provider>
  );
}
