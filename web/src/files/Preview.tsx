import { ArrowLeft, ArrowRight, KeyboardOff, RotateCw, X } from "lucide-react";
import { lazy, Suspense, useEffect, useEffectEvent, useRef, useState } from "react";
import { useLocation } from "wouter";
import { useAction } from "../api/client";
import { computer } from "../api/computer";
import { usePlace } from "../app/place";
import { useArmed } from "../requests/guard";
import { baseName } from "../text/format";
import { Button, LinkButton } from "../ui/Button";
import { Empty, Failure, Loading, Note } from "../ui/State";
import styles from "./Files.module.css";
import { FrameOverlay } from "./FrameOverlay";
import type { FileAt } from "./file";
import { type FrameProps, readFrameMessage } from "./frame";
import { LoadedFile } from "./LoadedFile";
import { useKeyboardGuard } from "./useKeyboardGuard";
import { useSite } from "./useSite";

/** The sandbox's own page holds the document, and keeps it from navigating to another host or port. */
function ServedFrame({ previewId: _id, runsScripts: _always, src, title, ...frame }: FrameProps) {
  const { origin } = new URL(src);
  return <iframe title={title} src={`${origin}/.homebase/frame#${src.slice(origin.length)}`} {...frame} />;
}

const SealedFrame = lazy(() => import("../remote/preview/SealedFrame"));

/** Waits after each change to the list, so that a script cannot swap it just before the click. */
function Allow({ onClick }: { onClick(): void }) {
  return (
    <Button disabled={!useArmed()} onClick={onClick}>
      Allow
    </Button>
  );
}

interface BlockedProps {
  origins: string[];
  site: { reachable: boolean; runsScripts: boolean };
  onAllow(): void;
}

function Blocked({ origins, site, onAllow }: BlockedProps) {
  const consequence = () => {
    if (computer) return "Other sites can be allowed only at the computer.";
    if (!site.reachable) return "Other sites can be allowed only in a browser that reaches the previews' own address.";
    if (!site.runsScripts) return "Once allowed, the page can run scripts, which could send your files to any site.";
    return "Once allowed, the page can send your files there.";
  };
  return (
    <Note tone="warning" actions={site.reachable && <Allow key={origins.join()} onClick={onAllow} />}>
      Blocked <code>{origins.join(", ")}</code>. {consequence()}
    </Note>
  );
}

interface PreviewProps {
  file: FileAt;
  version?: string;
  /** Is told the path of the page that links have led to, or undefined for the file itself. */
  onShow?(path: string | undefined): void;
}

/** An HTML document in its sandbox. */
export function Preview({ file, version = "", onShow }: PreviewProps) {
  const place = usePlace();
  const [, navigate] = useLocation();
  const { previewId, query, frameHistory, allowed, allow, allowScripts, locate, outdated } = useSite(file, version);
  const shown = frameHistory.file;
  useEffect(() => onShow?.(shown), [onShow, shown]);
  const site = query.data;
  const frame = useRef<HTMLIFrameElement>(null);
  const [reported, setReported] = useState<string[]>([]);
  const [webLink, setWebLink] = useState<string>();
  const blocked = reported.filter((origin) => !allowed.includes(origin));
  // The load that was shown without its scripts. It stays until the next has arrived, so that the note does not flicker.
  const [withheldFrom, setWithheldFrom] = useState<string>();
  const withheld = withheldFrom !== undefined && !site?.runsScripts;
  const guard = useKeyboardGuard(frame, frameHistory.reloads);

  const Frame = site?.sealed ? SealedFrame : ServedFrame;

  const following = useAction(async ({ address, pathname }: { address: string; pathname: string }) => {
    const found = await locate(pathname);
    if (found.isPage) {
      frameHistory.push({ address, file: found.file });
    } else if (frame.current) {
      frameHistory.keep();
      navigate(place.to({ pane: { pane: "files", path: found.file } }));
    }
  });

  const onMessage = useEffectEvent(({ source, data }: MessageEvent) => {
    if (!site || query.isPlaceholderData || !source || source !== frame.current?.contentWindow) return;
    const message = readFrameMessage(data, site.origin);
    if (message?.kind === "ready") {
      frameHistory.replace(message.address);
      setReported(message.blocked);
      setWithheldFrom((loadId) => (loadId === site.loadId ? loadId : undefined));
    } else if (message?.kind === "local" && !following.isPending) {
      following.mutate(message);
    } else if (message?.kind === "withheld") {
      setWithheldFrom(site.loadId);
    } else if (message?.kind === "web") {
      setWebLink((first) => first ?? message.url); // So that a script cannot swap it just before the click.
    }
  });
  useEffect(() => {
    const listener = (event: MessageEvent) => onMessage(event);
    addEventListener("message", listener);
    return () => removeEventListener("message", listener);
  }, []);

  const go = (step: number) => {
    following.reset();
    guard.resume();
    frameHistory.go(step);
  };

  return (
    <>
      <div className={styles.toolbar}>
        <Button icon={ArrowLeft} label="Back" disabled={!frameHistory.canGo(-1)} onClick={() => go(-1)} />
        <Button icon={ArrowRight} label="Forward" disabled={!frameHistory.canGo(1)} onClick={() => go(1)} />
        <Button icon={RotateCw} label="Reload" onClick={() => go(0)} />
        <span>{shown ?? file.path}</span>
      </div>
      <div className={styles.notes}>
        <Failure error={following.error} />
        {outdated && <Note tone="info">This page has changed. It reloads when you have finished writing.</Note>}
        {withheld && (
          <Note tone="warning" actions={<Button onClick={allowScripts}>Run scripts</Button>}>
            This page's scripts have not started. In this browser, they could send your files to other sites.
          </Note>
        )}
        {site && !withheld && blocked.length > 0 && <Blocked origins={blocked} site={site} onAllow={() => allow(blocked)} />}
        {webLink && (
          <Note
            tone="info"
            actions={
              <div className={styles.choice}>
                <LinkButton href={place.to({ pane: { pane: "read", url: webLink } })}>Open</LinkButton>
                <Button icon={X} label="Dismiss" onClick={() => setWebLink(undefined)} />
              </div>
            }
          >
            This page wants to open <code className={styles.address}>{webLink}</code>
          </Note>
        )}
      </div>
      {guard.stopped ? (
        <Empty icon={KeyboardOff} title="This page was stopped">
          <p>It kept taking the keyboard while you were in a text field.</p>
          <Button onClick={() => go(0)}>Load it again</Button>
        </Empty>
      ) : (
        <LoadedFile query={query}>
          {({ src, loadId, runsScripts }) => (
            // A new element for each load keeps the frame out of the app's own history.
            <div key={loadId} className={styles.holder}>
              <Suspense fallback={<Loading />}>
                <Frame
                  previewId={previewId}
                  runsScripts={runsScripts}
                  ref={frame}
                  title={`Preview of ${baseName(shown ?? file.path)}`}
                  src={src}
                  sandbox="allow-scripts allow-forms"
                  allow="focus-without-user-activation 'none'"
                  referrerPolicy="no-referrer"
                  className={styles.frame}
                />
              </Suspense>
              {guard.covered && <FrameOverlay frame={frame} onPress={guard.release} />}
            </div>
          )}
        </LoadedFile>
      )}
    </>
  );
}
