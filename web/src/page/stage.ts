// The picture: its size, its labels, and the mouse, fingers and keys that act on it.
import type { Command, Point, ToWorker } from "../messages";
import type { Connection } from "./connection";
import { byId, element, rebuild } from "./dom";

export function resizeCommand(): Command {
  const { clientWidth: width, clientHeight: height } = byId("canvases");
  return { type: "resize", width, height, pixelRatio: devicePixelRatio };
}

export const visibleMessage = (inView = true): ToWorker => ({ type: "visible", on: inView && !document.hidden });

class Pointers {
  tool = "Orbit";
  private readonly places = new Map<number, Point>();
  /** Where the only pointer went down. A second one ends its drag. */
  private from?: Point;

  constructor(
    private readonly area: HTMLElement,
    private readonly connection: Connection,
  ) {
    area.onpointerdown = (event) => this.down(event);
    area.onpointermove = (event) => this.move(event);
    area.onpointerup = area.onpointercancel = (event) => this.up(event);
    area.oncontextmenu = (event) => event.preventDefault();
  }

  private placeOf({ clientX, clientY }: PointerEvent): Point {
    const { left, top, width, height } = this.area.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  /** In heights of the picture. */
  private offset(from: Point, to: Point): { right: number; down: number } {
    return { right: ((to[0] - from[0]) * this.area.clientWidth) / this.area.clientHeight, down: to[1] - from[1] };
  }

  private distance(from: Point, to: Point): number {
    return Math.hypot(...Object.values(this.offset(from, to)));
  }

  private down(event: PointerEvent): void {
    const at = this.placeOf(event);
    this.area.setPointerCapture(event.pointerId);
    this.places.set(event.pointerId, at);
    this.from = this.places.size === 1 && event.button === 0 && !event.shiftKey ? at : undefined;
    this.connection.send(this.from ? { type: "hold", from: at, at } : { type: "release" });
  }

  private move(event: PointerEvent): void {
    const before = this.places.get(event.pointerId);
    if (!before) return;
    const at = this.placeOf(event);
    const { right, down } = this.offset(before, at);
    const [, other] = [...this.places].find(([id]) => id !== event.pointerId) ?? [];
    this.places.set(event.pointerId, at);
    if (other) {
      const ratio = (this.distance(other, at) + 0.01) / (this.distance(other, before) + 0.01);
      this.connection.send({ type: "zoom", notches: 8 * Math.log(ratio) });
      this.connection.send({ type: "pan", right: right / 2, down: down / 2 });
    } else if (this.from && this.tool !== "Orbit") {
      this.connection.send({ type: "hold", from: this.from, at });
    } else {
      this.connection.send({ type: this.from ? "orbit" : "pan", right, down });
    }
  }

  private up(event: PointerEvent): void {
    const [from, at] = [event.type === "pointerup" ? this.from : undefined, this.placeOf(event)];
    this.places.delete(event.pointerId);
    this.from = undefined;
    this.connection.send(from ? { type: "release", from, at } : { type: "release" });
    // A finger that taps the picture seldom means one particle.
    if (from && this.tool === "Orbit" && event.pointerType === "mouse" && this.distance(from, at) < 0.004) {
      this.connection.send({ type: "pick", at });
    }
  }
}

function handleKeys(area: HTMLElement, connection: Connection): void {
  const centre: Point = [0.5, 0.5];
  const turn = 0.04;
  area.onkeydown = (event) => {
    const type = event.shiftKey ? "pan" : "orbit";
    const commands: Record<string, Command | undefined> = {
      ArrowLeft: { type, right: -turn, down: 0 },
      ArrowRight: { type, right: turn, down: 0 },
      ArrowUp: { type, right: 0, down: -turn },
      ArrowDown: { type, right: 0, down: turn },
      "+": { type: "zoom", notches: 1 },
      "=": { type: "zoom", notches: 1 },
      "-": { type: "zoom", notches: -1 },
      Home: { type: "home" },
      Enter: { type: "hold", from: [0.35, 0.5], at: centre },
    };
    const command = commands[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || (!command && event.key !== " ")) return;
    event.preventDefault();
    if (command) connection.send(command);
    else byId("pause").click();
  };
  area.onkeyup = ({ key }) => key === "Enter" && connection.send({ type: "release", from: centre, at: centre });
  area.onblur = () => connection.send({ type: "release" });
}

export function setUpStage(connection: Connection): void {
  const area = byId("canvases");
  const pointers = new Pointers(area, connection);
  handleKeys(area, connection);
  area.addEventListener(
    "wheel",
    (event) => {
      // In a course page, the wheel scrolls that page until the picture has been clicked.
      if (top !== window && document.activeElement !== area) return;
      event.preventDefault();
      connection.send({
        type: "zoom",
        notches: -Math.max(Math.min(event.deltaY / (event.deltaMode === 0 ? 100 : 3), 3), -3),
      });
    },
    { passive: false },
  );
  new ResizeObserver(() => connection.send(resizeCommand())).observe(area);

  let inView = true;
  new IntersectionObserver((entries) => {
    inView = entries.at(-1)?.isIntersecting ?? true;
    connection.send(visibleMessage(inView));
  }).observe(document.body);
  document.addEventListener("visibilitychange", () => connection.send(visibleMessage(inView)));

  connection.on("canvas", ({ onGpu }) => (area.dataset.drawnBy = onGpu ? "gpu" : "cpu"));
  connection.on("panels", ({ controls }) => (pointers.tool = controls.tool));
  connection.on("frame", ({ marks }) => {
    const layer = byId("marks");
    const texts = marks.map(({ text }) => text);
    rebuild(layer, texts, () => texts.map((text) => element("span", { className: text ? "" : "ring" }, text)));
    marks.forEach(({ x, y }, k) =>
      Object.assign((layer.children[k] as HTMLElement).style, { left: `${100 * x}%`, top: `${100 * y}%` }),
    );
  });
}
