import { RpcError, type WireError } from "../api/transport";
import type { Address } from "./invitation";

export interface Presence {
  id?: string;
  online: boolean;
  lastSeenAt?: number;
}

/** What the relay says. None of it is authenticated. */
export interface Signal {
  type: string;
  id?: number;
  heartbeatMs?: number;
  noise?: string;
  desktops?: Presence[];
  error?: WireError;
}

export const dialMs = 10_000;

export function unreachable(): RpcError {
  return new RpcError({ code: -32014, message: "The relay cannot be reached.", data: { reason: "RELAY_UNREACHABLE" } });
}

/** Shortens and quotes a relay's error, which is not authenticated and must not pass for Homebase's own. */
export function relayError({ code, message, data }: WireError): WireError {
  return { code, data, message: `The relay says: “${String(message).replaceAll("`", "").slice(0, 200)}”` };
}

/** Opens a WebSocket to a relay, and says hello. */
export function dial({ relay, pass }: Address): WebSocket {
  const socket = new WebSocket(`${relay.replace("http", "ws")}/ws/device-link`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => socket.send(JSON.stringify({ type: "hello", version: 1, pass }));
  return socket;
}

/** Asks a computer's relay when it last saw it. */
export function presenceOf(address: Address): Promise<Presence> {
  const socket = dial(address);
  return new Promise<Presence>((resolve, reject) => {
    socket.onclose = () => reject(unreachable());
    setTimeout(() => reject(unreachable()), dialMs);
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const { type, desktops, error } = JSON.parse(data) as Signal;
      if (error) reject(new RpcError(relayError(error)));
      if (type === "welcome") socket.send(JSON.stringify({ type: "presence" }));
      if (type === "presence") resolve(desktops?.find(({ id }) => id === address.desktop) ?? { online: false });
    };
  }).finally(() => socket.close());
}
