// Keeps the site for use offline, and adds the headers that allow threads, which a static host cannot set.
declare const self: ServiceWorkerGlobalScope;
/** build.mjs defines these. The folder's name changes with its contents. */
declare const ASSET_FOLDER: string;
declare const ASSETS: string[];

// Several copies of the site may share an origin.
const cachePrefix = `motes ${self.registration.scope} `;
const cacheName = cachePrefix + ASSET_FOLDER;
const pageUrl = self.registration.scope;

function isolated(response: Response): Response {
  if (response.status === 0) return response; // an opaque redirect
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  headers.set("Cross-Origin-Resource-Policy", "cross-origin");
  return new Response(response.body, { status: response.status, statusText: response.statusText, headers });
}

/** The page is as new as the network allows. Its assets never change under one name. */
async function respond(request: Request): Promise<Response> {
  if (request.mode !== "navigate")
    return (await caches.match(request, { cacheName, ignoreVary: true })) ?? fetch(request);
  return fetch(request).catch(
    async () => (await caches.match(pageUrl, { cacheName, ignoreVary: true })) ?? Response.error(),
  );
}

/** An older copy is dropped only when this one is complete. */
async function keepForOffline(): Promise<void> {
  const cache = await caches.open(cacheName);
  if (await cache.match(pageUrl)) return;
  await cache.addAll([new Request(pageUrl, { cache: "no-cache" }), ...ASSETS]);
  for (const name of await caches.keys()) {
    if (name.startsWith(cachePrefix) && name !== cacheName) await caches.delete(name);
  }
}

self.addEventListener("install", () => void self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
// The page asks once it is running, so that this does not delay its first frame.
self.addEventListener("message", (event) => event.waitUntil(keepForOffline()));
self.addEventListener("fetch", (event) => {
  const path = new URL(event.request.url).href.slice(pageUrl.length).replace(/[?#].*/, "");
  const isOurs = event.request.url.startsWith(pageUrl) && /^(index\.html|assets-\w+\/.*)?$/.test(path);
  if (isOurs) event.respondWith(respond(event.request).then(isolated));
});

export {};
