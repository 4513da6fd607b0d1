import { transport } from "../api/client";
import { computer } from "../api/computer";
import { isIos, isIosApp } from "../ui/ios";
import workerUrl from "./push.worker?worker&url";
import { findRegistration, scopeOf } from "./registration";
import { usePush } from "./store";

export type Obstacle = "notInstalled" | "unsupported" | "denied";

/** Returns what keeps this browser from getting notifications. */
export function obstacle(): Obstacle | undefined {
  if ("serviceWorker" in navigator && "PushManager" in window && "Notification" in window) {
    return Notification.permission === "denied" ? "denied" : undefined;
  }
  return isIos() && !isIosApp() ? "notInstalled" : "unsupported";
}

/** Must be called during a click, since it may ask for permission. */
export async function turnOn(): Promise<void> {
  const permission = await Notification.requestPermission();
  if (permission === "default") throw new Error("The browser was not allowed to show notifications. Try again, and allow it.");
  if (permission === "granted") await withLock(subscribe);
}

export function turnOff(): Promise<void> {
  return withLock(async () => {
    const { endpoint } = usePush.getState();
    // This ends the subscription, even if the computer cannot be told now.
    await (await findRegistration(computer))?.unregister();
    usePush.setState({ wanted: false, endpoint: "" });
    await transport.call("push.unsubscribe", { endpoint });
  });
}

/** Subscribes again if the browser or the computer has lost a subscription that is wanted. */
export function resubscribe(): Promise<void> {
  return withLock(async () => {
    if (usePush.getState().wanted && !obstacle() && Notification.permission === "granted") await subscribe();
  });
}

export async function sendTest(): Promise<void> {
  await resubscribe();
  await transport.call("push.test", { endpoint: usePush.getState().endpoint });
}

/** Tabs share a subscription, so they change it one at a time. */
async function withLock(change: () => Promise<void>): Promise<void> {
  await navigator.locks.request(scopeOf(computer), change);
}

async function subscribe(): Promise<void> {
  const [{ pushManager }, { publicKey, endpoints }] = await Promise.all([activeRegistration(), transport.call("push.get", {})]);
  const current = await pushManager.getSubscription();
  if (current && endpoints.includes(current.endpoint)) return void usePush.setState({ wanted: true, endpoint: current.endpoint });

  // One that the computer lacks is not offered again: its push service may have ended it, or the key may be new.
  await current?.unsubscribe();
  const fresh = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey }).catch((error: Error) => {
    throw new Error(`The browser could not subscribe at its push service. ${error.message}`);
  });
  const { endpoint: old } = usePush.getState();
  if (endpoints.includes(old)) await transport.call("push.unsubscribe", { endpoint: old });
  const { p256dh, auth } = fresh.toJSON().keys ?? {};
  await transport.call("push.subscribe", { endpoint: fresh.endpoint, p256dh, auth });
  usePush.setState({ wanted: true, endpoint: fresh.endpoint });
}

/** The browser's own `ready` is only for the worker that controls the page. */
async function activeRegistration(): Promise<ServiceWorkerRegistration> {
  const registration = await navigator.serviceWorker.register(workerUrl, { scope: scopeOf(computer) });
  while (!registration.active) {
    const worker = registration.installing ?? registration.waiting;
    if (!worker) throw new Error("The browser could not start the worker that shows notifications.");
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}
