import { frameLoop, QRCamera, QRCanvas } from "qr/dom.js";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { Note } from "../ui/State";
import styles from "./Remote.module.css";

/** Shows the camera, and reports each QR code that it sees. */
export default function Scanner({ onCode }: { onCode(text: string): void }) {
  const video = useRef<HTMLVideoElement>(null);
  const [failed, setFailed] = useState(false);
  const report = useEffectEvent(onCode);
  useEffect(() => {
    const stopping = scan(video.current as HTMLVideoElement, report).catch(() => setFailed(true));
    return () => void stopping.then((stop) => stop?.());
  }, []);
  if (failed)
    return <Note tone="warning">The camera is not available. Allow it in the browser’s settings, or paste the link.</Note>;
  return <video ref={video} aria-label="Camera" muted playsInline className={styles.camera} />;
}

async function scan(video: HTMLVideoElement, onCode: (text: string) => void): Promise<() => void> {
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", width: 1280 } });
  const camera = new QRCamera(video, stream);
  const canvas = new QRCanvas();
  const stopLoop = frameLoop(async () => {
    const code = await camera.readFrame(canvas, true);
    if (typeof code === "string") onCode(code);
  });
  return () => {
    stopLoop();
    camera.stop();
  };
}
