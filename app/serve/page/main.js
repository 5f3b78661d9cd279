// Connects, and keeps the page's state up to date.

const connection = new Connection();
const screen = new Screen(connection);
let connected = false;
let controls = null;  // for the controlling link only
let messageTimer;

function say(text, ms = 12000) {
  Object.assign(element('message'), {textContent: text, title: text});
  clearTimeout(messageTimer);
  if (ms < Infinity) messageTimer = setTimeout(() => say('', Infinity), ms);
}

function showLost(error) {
  connected = false;
  const explained = error instanceof Refused && [403, 429, 503].includes(error.status) && !error.message.includes('<');
  let text = explained ? error.message : 'The connection is lost. Trying again…';
  if (error.status === 401) text = 'This link is no longer valid. Open the one that motes serve printed when it last started.';
  Object.assign(element('banner'), {textContent: text, hidden: false});
  element('state').textContent = 'Not connected';
  document.body.classList.add('lost');
}

function startControls() {
  const input = new InputSender(connection, showLost);
  document.body.classList.add('controller');
  watchSize(input);
  watchMouse(input, screen);
  watchTouch(input, screen);
  // A tap may have started a text field, or saved a file.
  for (const type of ['pointerup', 'keyup']) addEventListener(type, () => (nextUpdate = Math.min(nextUpdate, performance.now() + 350)));
  return {input, releaseAll: watchKeys(input), files: new Files(connection, say)};
}

function describe(status) {
  if (status.long_step_progress !== null) return `A long step is running: ${Math.round(100 * status.long_step_progress)}%`;
  const fps = screen.fps;
  const parts = [screen.level === 0 ? 'Still picture' : `${Math.round(fps)} fps received`];
  if (status.fps > 0 && !status.paused) parts.push(`${Math.round(status.fps)} fps simulated`);
  if (screen.level > 1) parts.push('reduced quality');
  if (status.role === 'watcher') parts.unshift('Watching');
  return parts.join(' · ');
}

async function update() {
  const status = await connection.status();
  if (status.role === 'controller') controls ??= startControls();
  if (!connected && controls) {
    controls.releaseAll();
    sendSize(controls.input);
  }
  connected = true;
  element('banner').hidden = true;
  document.body.classList.remove('lost');
  element('state').textContent = describe(status);
  screen.keepFetching(showLost);
  if (!controls) return;
  controls.files.update(status);
  // A phone shows its keyboard only in answer to a tap.
  if (!matchMedia('(pointer: coarse)').matches) return;
  element('keyboard').hidden = !status.wants_text;
  if (!status.wants_text) element('typing').blur();
}

function toggleFullscreen() {
  const change = document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  change.catch((error) => say(error.message));
}

element('fullscreen').hidden = !document.fullscreenEnabled;
element('fullscreen').addEventListener('click', toggleFullscreen);
addEventListener('keydown', (event) => {
  if (event.key !== 'F11' || !document.fullscreenEnabled) return;
  event.preventDefault();
  toggleFullscreen();
});

let nextUpdate = 0;
document.addEventListener('visibilitychange', () => (nextUpdate = 0));
for (;; await sleep(100)) {
  if (performance.now() < nextUpdate) continue;
  nextUpdate = performance.now() + 1000;
  await update().catch(showLost);
}
