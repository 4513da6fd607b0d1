import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Image as ImageIcon, ImageOff } from "lucide-react";
import { type CSSProperties, type MouseEvent, type ReactNode, useState } from "react";
import { Link } from "wouter";
import { transport } from "../api/client";
import { type Pane, usePlace } from "../app/place";
import { useImageVersion } from "./imageVersions";
import type { Target } from "./linkTarget";
import styles from "./Markdown.module.css";

export function TargetLink({ target, children }: { target: Target; children: ReactNode }) {
  const pane: Pane =
    "url" in target
      ? { pane: "read", url: target.url.href }
      : { pane: "files", path: target.path, line: target.line, anchor: target.anchor };
  return (
    <Link href={usePlace().to({ pane })} title={"url" in target ? target.url.href : target.path}>
      {children}
    </Link>
  );
}

interface Look {
  alt: string;
  style?: CSSProperties;
}

export function TargetImage({ target, ...look }: { target?: Target } & Look) {
  // The page may load nothing over plain HTTP.
  if (!target || ("url" in target && target.url.protocol === "http:")) return <NoImage alt={look.alt} />;
  return "url" in target ? <RemoteImage key={target.url.href} url={target.url} {...look} /> : <FileImage {...target} {...look} />;
}

/** Waits for a click, since loading tells the host whatever the author put into the address. */
function RemoteImage({ url, alt, style }: { url: URL } & Look) {
  const [wanted, setWanted] = useState(false);
  if (wanted) return <Picture src={url.href} alt={alt} style={style} />;
  const load = (event: MouseEvent) => {
    event.preventDefault(); // It may be inside a link.
    setWanted(true);
  };
  return (
    <button type="button" className={styles.standIn} title={url.href} onClick={load}>
      <ImageIcon aria-hidden />
      <span>
        Load image from <b>{url.host}</b>
        {alt && `: ${alt}`}
      </span>
    </button>
  );
}

/** Only with `external` may the path lead out of the worktree. */
export function FileImage({
  directory,
  path,
  alt,
  style,
  external = false,
}: { directory: string; path: string; external?: boolean } & Look) {
  const version = useImageVersion(directory, path, !external);
  const params = { projectDirectory: directory, path, allowExternalFile: external };
  const { data, error } = useQuery({
    queryKey: ["image", params, version],
    enabled: external || version !== undefined,
    placeholderData: keepPreviousData,
    queryFn: () => transport.fileUrl({ method: "files.readMediaRendition", params }),
    // A new URL loads the image again, so one is kept for a part of its short life.
    staleTime: 60_000,
    refetchOnWindowFocus: false,
  });
  if (error) return <NoImage alt={alt || path} />;
  return data && <Picture key={data.url} src={data.url} alt={alt} style={style} />;
}

function Picture({ src, alt, style }: { src: string } & Look) {
  const [broken, setBroken] = useState(false);
  return broken ? (
    <NoImage alt={alt} />
  ) : (
    <img src={src} alt={alt} style={style} referrerPolicy="no-referrer" onError={() => setBroken(true)} />
  );
}

function NoImage({ alt }: { alt: string }) {
  return (
    <span className={styles.standIn}>
      <ImageOff aria-hidden />
      {alt || "Image"}
    </span>
  );
}
