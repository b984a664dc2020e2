import type { ReactNode } from "react";
import { fileNameOf } from "../../shared/flow-files.ts";
import { runCommand } from "../controls/commands/registry.ts";
import { reloadTab } from "../state/flows/opening.ts";
import { activeTab, useActiveTab } from "../state/flows/tabs.ts";
import { useConnection } from "../host.ts";
import { useProject } from "../state/project/project.ts";
import { grantTrust, useTrustAnswer, useTrustStore } from "../state/flows/trust.ts";
import { Button, Empty, Icon, toastError } from "../controls/basics/index.ts";

function Banner({
  icon,
  urgent,
  text,
  children,
}: {
  icon: string;
  urgent?: boolean;
  text: string;
  children?: ReactNode;
}) {
  return (
    <div className="banner" data-urgent={urgent} role={urgent ? "alert" : "note"}>
      <Icon name={icon} />
      <p>{text}</p>
      {children}
    </div>
  );
}

function TrustBanner() {
  const waiting = useTrustStore((state) => state.waiting !== undefined);
  if (useTrustAnswer() !== false) return null;
  const text = waiting
    ? "This goes on once you trust the project. A flow can run SQL, scripts and commands."
    : "Nothing runs until you trust this project. A flow can run SQL, scripts and commands.";
  return (
    <Banner icon="shield-question" urgent={waiting} text={text}>
      <Button
        key={String(waiting)}
        variant="primary"
        autoFocus={waiting}
        onClick={() => void grantTrust().catch(toastError)}
      >
        Trust
      </Button>
    </Banner>
  );
}

const notices = {
  changed: "This file has changed on disk since you began to edit it. Your edits are kept here.",
  deleted: "This file is no longer on disk. Save to bring it back.",
  recovered: "Edits that were not saved have been recovered.",
};

function FileBanner() {
  const notice = useActiveTab((tab) => tab?.notice);
  const onDisk = useActiveTab((tab) => tab?.version !== null && notice !== "deleted");
  if (!notice) return null;
  return (
    <Banner
      icon={notice === "recovered" ? "history" : "file-warning"}
      urgent={notice !== "recovered"}
      text={notices[notice]}
    >
      {onDisk && <Button onClick={reload}>{notice === "changed" ? "Load from disk" : "Discard"}</Button>}
      <Button onClick={() => runCommand("file.save")}>{notice === "changed" ? "Save…" : "Save"}</Button>
    </Banner>
  );
}

const reload = () => void reloadTab(activeTab()!.id).catch(toastError);

export function BrokenFlow({ file, error }: { file: string; error?: string }) {
  return (
    <Empty icon="file-warning" title={`${fileNameOf(file)} cannot be opened`}>
      <p role="alert">{error}</p>
      <p>Mend the file in a text editor, and it opens here by itself.</p>
      <Button onClick={reload}>Try again</Button>
    </Empty>
  );
}

export function ConnectionBanner() {
  if (!useConnection(({ lost }) => lost)) return null;
  const text =
    "Samovar does not answer, and this page keeps trying. If it was stopped, start it again and open the new address: unsaved edits up to that moment are recovered there.";
  return <Banner icon="unplug" urgent text={text} />;
}

export function Banners() {
  const error = useProject()?.error;
  return (
    <>
      {error && <Banner icon="file-warning" urgent text={error} />}
      <TrustBanner />
      <FileBanner />
    </>
  );
}
