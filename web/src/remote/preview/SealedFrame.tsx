import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { disconnected } from "../../api/transport";
import styles from "../../files/Files.module.css";
import type { FrameProps } from "../../files/frame";
import { Failure, Loaded } from "../../ui/State";
import loaderUrl from "./loader/loader?worker&url";
import { serveFiles } from "./serveFiles";

async function fetchLoader(): Promise<string> {
  const response = await fetch(loaderUrl, { referrerPolicy: "no-referrer" }).catch(() => Promise.reject(disconnected()));
  if (!response.ok) throw new Error("Reload the page to show previews.");
  return response.text();
}

/** One load of a document, in a frame that can reach no server. Its files come through this page. */
export default function SealedFrame({ previewId, src, runsScripts, ...frame }: FrameProps) {
  const loader = useQuery({ queryKey: ["preview loader"], queryFn: fetchLoader, staleTime: Infinity });
  const [host, setHost] = useState<{ window: Window | null }>();
  const [error, setError] = useState<Error>();

  useEffect(() => {
    if (!host) return;
    const stop = new AbortController();
    const { port1, port2 } = new MessageChannel();
    serveFiles(port1, previewId, (error) => setError((shown) => shown ?? error), stop.signal);
    host.window?.postMessage({ loader: loader.data, url: src, runsScripts }, "*", [port2]); // An opaque origin has no name.
    return () => stop.abort();
  }, [host, previewId, src, runsScripts, loader.data]);

  return (
    <>
      <div className={styles.notes}>
        <Failure error={error} />
      </div>
      <Loaded query={loader}>
        {() => (
          <iframe
            {...frame}
            title={frame.title}
            src="/frame.html"
            onLoad={({ currentTarget: { contentWindow } }) => setHost((first) => first ?? { window: contentWindow })}
          />
        )}
      </Loaded>
    </>
  );
}
