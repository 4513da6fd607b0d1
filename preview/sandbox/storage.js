// Runs before a previewed document's scripts. An opaque origin has no storage and no
// cookies, and touching them throws. These last as long as the page.
(() => {
  for (const name of ["localStorage", "sessionStorage"]) {
    const items = Object.create(null);
    const methods = {
      get length() { return Object.keys(items).length; },
      key: (index) => Object.keys(items)[index] ?? null,
      getItem: (key) => items[key] ?? null,
      setItem: (key, item) => void (items[key] = String(item)),
      removeItem: (key) => void delete items[key],
      clear: () => Object.keys(items).forEach(methods.removeItem),
    };
    const value = new Proxy(items, {
      get: (_, key) => (key in methods ? methods[key] : items[key]),
      set: (_, key, item) => Reflect.set(items, key, String(item)),
    });
    Object.defineProperty(window, name, { value, configurable: true });
  }

  const cookies = new Map();
  Object.defineProperty(document, "cookie", {
    configurable: true,
    get: () => [...cookies.values()].join("; "),
    set(text) {
      const pair = String(text).split(";")[0].trim();
      const expired = /;\s*max-age=(0|-)/i.test(text) || Date.parse(/;\s*expires=([^;]*)/i.exec(text)?.[1]) < Date.now();
      if (expired) cookies.delete(pair.split("=")[0]);
      else cookies.set(pair.split("=")[0], pair);
    },
  });

  document.currentScript?.remove(); // The document may look for its own first script.
})();
