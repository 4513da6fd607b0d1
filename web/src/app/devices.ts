import { create } from "zustand";
import { follow } from "../api/client";
import type { Device, WatchDevicesResponse } from "../api/generated";
import { stored } from "../ui/stored";

/** This computer's link and its paired devices, live. */
export const useDevices = create<Partial<WatchDevicesResponse> & { error?: Error }>(() => ({}));

/** `news` holds each new pairing until the user has dismissed it in this browser, even if the device has left again. */
export const usePairings = stored<{ known: string[]; news: Device[] }>("pairings", { known: [], news: [] });

export function watchDevices(): void {
  const take = (now: WatchDevicesResponse) => {
    useDevices.setState(now);
    const { known, news } = usePairings.getState();
    const added = now.devices.filter(({ id }) => !known.includes(id));
    if (added.length) usePairings.setState({ known: [...known, ...added.map(({ id }) => id)], news: [...news, ...added] });
  };
  follow("device.watch", () => ({}), take, new AbortController().signal).catch((error: Error) => useDevices.setState({ error }));
}
