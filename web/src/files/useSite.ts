import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { follow, transport, useCall } from "../api/client";
import { computer } from "../api/computer";
import { hasReason } from "../api/transport";
import { useDark } from "../ui/theme";
import { confinesScripts, reachesSandbox } from "./browserSupport";
import { childOf, type FileAt, parentOf, useRead } from "./file";
import { sealedOrigin } from "./frame";
import { openSite } from "./site";
import { useAfterWriting } from "./useAfterWriting";
import { useFrameHistory } from "./useFrameHistory";

/** Asking this often keeps a preview from expiring, and finds out if the service has forgotten it. */
const checkMs = 3000;
const maxWatched = 256;
const assetPattern = /\.(css|m?js|json|csv|svg|png|jpe?g)$/i;

/** Keeps a preview open and up to date for as long as it is on the screen. */
export function useSite(file: FileAt) {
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
  const page = query.data && frameHistory.address ? query.data.fileAt(frameHistory.address) : file.path;
  useChanges({ ...file, path: page.replace(/(^|\/)$/, "$1index.html") }, reload);

  const loadId = query.isPlaceholderData ? undefined : query.data?.loadId;
  const check = useQuery({
    queryKey: ["site check", loadId],
    queryFn: () => transport.call("preview.get", { previewId }),
    enabled: loadId !== undefined,
    refetchInterval: checkMs,
    gcTime: 0,
  });
  const forgotten = hasReason(check.error, "PREVIEW_NOT_FOUND");
  const onForgotten = useEffectEvent(reload);
  useEffect(() => {
    if (forgotten) onForgotten();
  }, [forgotten]);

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
    /** Tells HTML from other files. The service rejects a path that is not under the root. */
    isPage: async (path: string) => {
      await openSite(previewId, file, allowed);
      return (await transport.call("files.readHtmlPreviewResource", { previewId, path })).mimeType.startsWith("text/html");
    },
  };
}

/** Watches a page and the assets beside it, since nothing tells which files it has really loaded. */
function useChanges({ path: page, ...scope }: FileAt, onChange: () => void): void {
  const { projectDirectory, allowExternalFile } = scope;
  const folder = parentOf(page);
  const beside = useCall("files.list", { ...scope, path: folder, pageSize: 1000 }).data?.entries ?? [];
  const assets = beside.filter(({ kind, name }) => kind === "ENTRY_KIND_FILE" && assetPattern.test(name));
  const paths = [page, ...assets.map(({ name }) => childOf(folder, name))].slice(0, maxWatched).join("\0");

  const [versions] = useState(() => new Map<string, string>());
  const onVersion = useEffectEvent((path: string, version: string) => {
    if (versions.has(path) && versions.get(path) !== version) onChange();
    versions.set(path, version);
  });
  useEffect(() => {
    const stop = new AbortController();
    follow(
      "files.watch",
      () => ({ projectDirectory, allowExternalFile, paths: paths.split("\0") }),
      ({ path, contentVersion }) => onVersion(path, contentVersion),
      stop.signal,
    ).catch(() => undefined); // Reload still works by hand.
    return () => stop.abort();
  }, [projectDirectory, allowExternalFile, paths]);
}
