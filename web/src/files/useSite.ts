import { useEffect, useEffectEvent, useRef, useState } from "react";
import { follow, transport } from "../api/client";
import { computer } from "../api/computer";
import { hasReason } from "../api/transport";
import { useDark } from "../ui/theme";
import { confinesScripts, reachesSandbox } from "./browserSupport";
import { type FileAt, useRead } from "./file";
import { sealedOrigin } from "./frame";
import { openSite } from "./site";
import { useAfterWriting } from "./useAfterWriting";
import { useFrameHistory } from "./useFrameHistory";

/** Keeps a preview open and up to date for as long as it is on the screen. */
export function useSite(file: FileAt, version: string) {
  const [previewId] = useState(() => crypto.randomUUID());
  const [allowed, setAllowed] = useState<string[]>([]);
  const [scriptsAllowed, setScriptsAllowed] = useState(false);
  const frameHistory = useFrameHistory();
  const dark = useDark();
  const query = useRead(["site", previewId, frameHistory.load, allowed, scriptsAllowed, dark], async () => {
    const [site, runsScripts] = await Promise.all([openSite(previewId, file, allowed), scriptsAllowed || confinesScripts()]);
    const reachable = !computer && (await reachesSandbox(site.origin));
    // Only the sealed frame can show a document without its scripts.
    const sealed = !reachable || !runsScripts;
    const origin = sealed ? sealedOrigin : site.origin;
    const src = origin + (frameHistory.address || site.start);
    return { ...site, origin, src, reachable, sealed, runsScripts, loadId: crypto.randomUUID() };
  });

  const { request: reload, waiting: outdated } = useAfterWriting(() => frameHistory.go(0));
  const onOutdated = useEffectEvent(reload);
  const loadId = query.isPlaceholderData ? undefined : query.data?.loadId;
  useEffect(() => {
    if (!loadId) return;
    const stop = new AbortController();
    follow("preview.watch", () => ({ previewId }), onOutdated, stop.signal).catch((error) => {
      if (hasReason(error, "PREVIEW_NOT_FOUND")) onOutdated(); // After any other, Reload still works by hand.
    });
    return () => stop.abort();
  }, [previewId, loadId]);

  // A document that a build has removed cannot be opened, and so not be watched, until it is back.
  const triedVersion = useRef(version);
  useEffect(() => {
    if (!query.isError || triedVersion.current === version) return;
    triedVersion.current = version;
    onOutdated();
  }, [query.isError, version]);

  // If closing fails, the preview expires anyway.
  useEffect(() => () => void transport.call("preview.close", { previewId }).catch(() => undefined), [previewId]);

  return {
    previewId,
    query,
    frameHistory,
    outdated,
    allowed,
    /** Allows scripts too, since other origins load only in the frame that runs them. */
    allow: (origins: string[]) => {
      setAllowed([...allowed, ...origins]);
      setScriptsAllowed(true);
    },
    allowScripts: () => setScriptsAllowed(true),
    /** Finds the file at a URL's path. The service rejects one that is not under the root. */
    locate: async (pathname: string) => {
      const { path, mimeType } = await transport.call("files.readHtmlPreviewResource", { previewId, path: pathname });
      return { file: (query.data?.root ?? "") + path, isPage: mimeType.startsWith("text/html") };
    },
  };
}
