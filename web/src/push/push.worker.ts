// The service worker of one computer's subscription. It is bundled into a plain script, which every browser can run.
import { storeTarget } from "./tapped";

/** See gateway/push/notice.go. */
interface Notice {
  id: string;
  tag: string;
  sessionId: string;
  title: string;
  body: string;
}

interface ExtendableEvent {
  waitUntil(work: Promise<unknown>): void;
}

/** What is used of a worker's globals, whose own declarations clash with the page's. */
interface Scope {
  registration: ServiceWorkerRegistration;
  skipWaiting(): Promise<void>;
  clients: {
    matchAll(options: { includeUncontrolled: true }): Promise<(MessagePort & { frameType: string; focus(): Promise<unknown> })[]>;
    openWindow(url: string): Promise<unknown>;
  };
  oninstall(): void;
  onpush(event: ExtendableEvent & { data: { json(): Notice } }): void;
  onnotificationclick(event: ExtendableEvent & { notification: Notification }): void;
}

const worker = self as unknown as Scope;

worker.oninstall = () => void worker.skipWaiting();
worker.onpush = (event) => event.waitUntil(show(event.data.json()));
worker.onnotificationclick = (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data as Notice));
};

async function show(notice: Notice): Promise<void> {
  const { id, tag, title, body } = notice;
  const earlier = (await worker.registration.getNotifications()).filter(({ data }) => (data as Notice | null)?.tag === tag);
  // A computer that crashes while it sends one sends it again. Browsers insist that every push shows something.
  const repeated = earlier.some(({ data }) => (data as Notice).id === id);
  if (ignoresTags()) for (const replaced of earlier) replaced.close();
  const options = { tag, body, data: notice, icon: "/icon-192.png", renotify: !repeated, ...(repeated && { silent: true }) };
  await worker.registration.showNotification(title, options);
}

/** Safari takes a tag, and shows the notice beside the one that it should replace. */
function ignoresTags(): boolean {
  return navigator.userAgent.includes("AppleWebKit/") && !navigator.userAgent.includes("Chrome/");
}

async function open({ sessionId }: Notice): Promise<void> {
  const computer = worker.registration.scope.split("/push/")[1]?.slice(0, -1);
  const href = (sessionId ? `/s/${encodeURIComponent(sessionId)}` : "/settings") + (computer ? `?computer=${computer}` : "");
  await storeTarget(href).catch(() => {}); // With no room to store it, the message or the URL may still arrive.
  const page = (await worker.clients.matchAll({ includeUncontrolled: true })).find(({ frameType }) => frameType === "top-level");
  if (!page) return void (await worker.clients.openWindow(href));
  page.postMessage({ openNotice: href }); // Only the worker that controls a page may navigate it.
  await page.focus().catch(() => worker.clients.openWindow(href)); // Safari lists the page of an app that has been ended.
}
