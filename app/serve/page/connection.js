// The page's scripts are joined into one module, in the order of app/CMakeLists.txt.
// This one makes the requests, and shows the pictures.

const element = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

class Refused extends Error {
  constructor(status, text) {
    super(text);
    this.status = status;
  }
}

class Connection {
  #token = new URLSearchParams(location.search).get('token') ?? '';
  #viewer = crypto.getRandomValues(new Uint32Array(2)).join('-');
  #roundTrips = [];
  // A proxy's prefix may have been typed without its last slash.
  #folder = location.pathname.endsWith('/') ? './' : `./${location.pathname.split('/').pop()}/`;

  url(route, parameters = {}) {
    return `${this.#folder}${route}?${new URLSearchParams({token: this.#token, viewer: this.#viewer, ...parameters})}`;
  }

  // The timeout covers the body too.
  async request(route, parameters = {}, {timeout = 6000, ...options} = {}) {
    const signal = timeout ? AbortSignal.timeout(timeout) : undefined;
    const response = await fetch(this.url(route, parameters), {cache: 'no-store', signal, ...options});
    if (!response.ok) throw new Refused(response.status, (await response.text()).slice(0, 300));
    return response;
  }

  async status() {
    const start = performance.now();
    const status = await (await this.request('status', {}, {timeout: 4000})).json();
    this.#roundTrips = [performance.now() - start, ...this.#roundTrips].slice(0, 120);
    return status;
  }

  // The shortest, since most requests queue behind a picture.
  get roundTrip() {
    return Math.round(Math.min(...this.#roundTrips));
  }
}

class Screen {
  #canvas = element('picture');
  #context = this.#canvas.getContext('2d', {alpha: false});
  #connection;
  #frame = 0;
  #shown = [];
  #lanes = 0;
  level = null;

  constructor(connection) {
    this.#connection = connection;
  }

  // Keeps two requests in flight, so that one picture travels while the other is asked for. A hidden tab asks
  // for none, which lets the server rest.
  keepFetching(onError) {
    for (; this.#lanes < 2 && !document.hidden; ++this.#lanes)
      this.#fetchPictures().catch(onError).finally(() => --this.#lanes);
  }

  async #fetchPictures() {
    for (let shown = 0; !document.hidden;) {
      const response = await this.#connection.request('frame.jpg', {shown, rtt: this.#connection.roundTrip}, {timeout: 15000});
      if (response.status === 204) continue;
      shown = Number(response.headers.get('Motes-Frame'));
      const bitmap = await createImageBitmap(await response.blob());
      if (shown > this.#frame) this.#draw(bitmap, shown, Number(response.headers.get('Motes-Level')));
      bitmap.close();
    }
  }

  #draw(bitmap, frame, level) {
    if (this.#canvas.width !== bitmap.width || this.#canvas.height !== bitmap.height)
      Object.assign(this.#canvas, {width: bitmap.width, height: bitmap.height});
    this.#context.drawImage(bitmap, 0, 0);
    this.#frame = frame;
    this.level = level;
    Object.assign(this.#canvas.dataset, {frame, level});
    this.#shown.push(performance.now());
  }

  // Over the last two seconds.
  get fps() {
    this.#shown = this.#shown.filter((at) => at > performance.now() - 2000);
    return this.#shown.length / 2;
  }

  // The point as fractions of the picture, which keeps its shape inside the canvas.
  locate({clientX, clientY}) {
    const box = this.#canvas.getBoundingClientRect();
    const scale = Math.min(box.width / this.#canvas.width, box.height / this.#canvas.height);
    const along = (offset, room, pixels) => Math.max(-9, Math.min(0.5 + (offset - room / 2) / (pixels * scale), 9));
    return {x: along(clientX - box.left, box.width, this.#canvas.width), y: along(clientY - box.top, box.height, this.#canvas.height)};
  }
}

