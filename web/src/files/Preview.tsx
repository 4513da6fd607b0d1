import { ArrowLeft, ArrowRight, RotateCw, X } from "lucide-react";
import { type ComponentProps, lazy, Suspense, useEffect, useEffectEvent, useRef, useState } from "react";
import { useLocation } from "wouter";
import { useAction } from "../api/client";
import { computer } from "../api/computer";
import { usePlace } from "../app/place";
import { useArmed } from "../requests/guard";
import { baseName } from "../text/format";
import { Button, LinkButton } from "../ui/Button";
import { Failure, Loading, Note } from "../ui/State";
import styles from "./Files.module.css";
import type { FileAt } from "./file";
import { readFrameMessage } from "./frameMessage";
import { Readable } from "./Readable";
import { useSite } from "./useSite";

export interface FrameProps extends ComponentProps<"iframe"> {
  previewId: string;
  src: string;
}

function ServedFrame({ previewId: _, title, ...frame }: FrameProps) {
  return <iframe title={title} {...frame} />;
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

/** An HTML document in its sandbox. */
export function Preview({ file }: { file: FileAt }) {
  const place = usePlace();
  const [, navigate] = useLocation();
  const { previewId, query, trail, allowed, allow, isPage, outdated } = useSite(file);
  const site = query.data;
  const frame = useRef<HTMLIFrameElement>(null);
  const [reported, setReported] = useState<string[]>([]);
  const [webLink, setWebLink] = useState<string>();
  const blocked = reported.filter((origin) => !allowed.includes(origin));

  const Frame = computer ? SealedFrame : ServedFrame;

  const following = useAction(async ({ address, pathname }: { address: string; pathname: string }) => {
    if (await isPage(pathname)) trail.visit(address);
    else if (frame.current) navigate(place.to({ pane: { pane: "files", path: site?.fileAt(address) } }));
  });

  const onMessage = useEffectEvent(({ source, data }: MessageEvent) => {
    if (!site || query.isPlaceholderData || !source || source !== frame.current?.contentWindow) return;
    const message = readFrameMessage(data, site.origin);
    if (message?.kind === "ready") {
      trail.arrive(message.address);
      setReported(message.blocked);
    } else if (message?.kind === "local" && !following.isPending) {
      following.mutate(message);
    } else if (message?.kind === "web") {
      setWebLink((shown) => shown ?? message.url); // So that a script cannot swap it just before the click.
    }
  });
  useEffect(() => {
    const listener = (event: MessageEvent) => onMessage(event);
    addEventListener("message", listener);
    return () => removeEventListener("message", listener);
  }, []);

  const go = (step: number) => {
    following.reset();
    trail.go(step);
  };

  return (
    <>
      <div className={styles.toolbar}>
        <Button icon={ArrowLeft} label="Back" disabled={!trail.canGo(-1)} onClick={() => go(-1)} />
        <Button icon={ArrowRight} label="Forward" disabled={!trail.canGo(1)} onClick={() => go(1)} />
        <Button icon={RotateCw} label="Reload" onClick={() => go(0)} />
        <span>{site?.fileAt(trail.address || site.start)}</span>
      </div>
      <div className={styles.notes}>
        <Failure error={following.error} />
        {outdated && <Note tone="info">This page has changed. It reloads when you have finished writing.</Note>}
        {blocked.length > 0 && computer && (
          <Note tone="warning">
            Blocked <code>{blocked.join(", ")}</code>. Other sites can be allowed only at the computer.
          </Note>
        )}
        {blocked.length > 0 && !computer && (
          <Note tone="warning" actions={<Allow key={blocked.join()} onClick={() => allow(blocked)} />}>
            Blocked <code>{blocked.join(", ")}</code>. Once allowed, the page can send your files there.
          </Note>
        )}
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
      <Readable query={query}>
        {({ src, stamp }) => (
          // A new element for each load keeps the frame out of the app's own history.
          <Suspense key={stamp} fallback={<Loading />}>
            <Frame
              previewId={previewId}
              ref={frame}
              title={`Preview of ${baseName(file.path)}`}
              src={src}
              sandbox="allow-scripts"
              referrerPolicy="no-referrer"
              className={styles.frame}
            />
          </Suspense>
        )}
      </Readable>
    </>
  );
}
