import { useQuery } from "@tanstack/react-query";
import { Image as ImageIcon, ImageOff } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { Link } from "wouter";
import { transport } from "../api/client";
import { type Pane, usePlace } from "../app/place";
import type { Target } from "./linkTarget";
import styles from "./Markdown.module.css";

export function TargetLink({ target, children }: { target: Target; children: ReactNode }) {
  const pane: Pane =
    "url" in target ? { pane: "read", url: target.url.href } : { pane: "files", path: target.path, line: target.line };
  return (
    <Link href={usePlace().to({ pane })} title={"url" in target ? target.url.href : target.path}>
      {children}
    </Link>
  );
}

export function TargetImage({ target, alt }: { target?: Target; alt: string }) {
  // The page may load nothing over plain HTTP.
  if (!target || ("url" in target && target.url.protocol === "http:")) return <NoImage alt={alt} />;
  return "url" in target ? <RemoteImage key={target.url.href} url={target.url} alt={alt} /> : <FileImage {...target} alt={alt} />;
}

/** Waits for a click, since loading tells the host whatever the author put into the address. */
function RemoteImage({ url, alt }: { url: URL; alt: string }) {
  const [wanted, setWanted] = useState(false);
  if (wanted) return <Picture src={url.href} alt={alt} />;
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
  external,
}: {
  directory: string;
  path: string;
  alt: string;
  external?: boolean;
}) {
  const params = { projectDirectory: directory, path, allowExternalFile: external };
  const { data, error } = useQuery({
    queryKey: ["image", params],
    queryFn: () => transport.fileUrl({ method: "files.readMediaRendition", params }),
    // A new URL loads the image again, so one is kept for a part of its short life.
    staleTime: 60_000,
    refetchOnWindowFocus: false,
  });
  if (error) return <NoImage alt={alt || path} />;
  return data && <Picture key={data.url} src={data.url} alt={alt} />;
}

function Picture({ src, alt }: { src: string; alt: string }) {
  const [broken, setBroken] = useState(false);
  return broken ? (
    <NoImage alt={alt} />
  ) : (
    <img src={src} alt={alt} referrerPolicy="no-referrer" onError={() => setBroken(true)} />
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
