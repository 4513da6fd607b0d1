// The service worker of one computer's subscription. It imports nothing, so that every browser can run it as a plain script.

/** See gateway/push/notice.go. */
interface Notice {
  id: string;
  tag: string;
  sessionId: string;
  title: string;
  body: string;
}

interface Lasting {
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
  onpush(event: Lasting & { data: { json(): Notice } }): void;
  onnotificationclick(event: Lasting & { notification: Notification }): void;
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
  // A computer that crashes while it sends one sends it again. Browsers insist that every push shows something.
  const repeated = (await worker.registration.getNotifications({ tag })).some(({ data }) => (data as Notice).id === id);
  const options = { tag, body, data: notice, icon: "/icon-192.png", renotify: !repeated };
  await worker.registration.showNotification(title, options);
}

async function open({ sessionId }: Notice): Promise<void> {
  const computer = worker.registration.scope.split("/push/")[1]?.slice(0, -1);
  const href = (sessionId ? `/s/${encodeURIComponent(sessionId)}` : "/settings") + (computer ? `?computer=${computer}` : "");
  const page = (await worker.clients.matchAll({ includeUncontrolled: true })).find(({ frameType }) => frameType === "top-level");
  if (!page) return void (await worker.clients.openWindow(href));
  page.postMessage({ openNotice: href }); // Only the worker that controls a page may navigate it.
  await page.focus();
}
