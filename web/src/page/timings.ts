// Where the frame's time goes, and the race.
import type { Reports, Timings } from "../messages";
import type { Connection } from "./connection";
import { byId, chart, element, rebuild, setText } from "./dom";

function showTimings({ rate, stages, bottleneck, speedUp, chart: markup }: Timings): void {
  setText("rate", rate);
  setText("bottleneck", bottleneck);
  setText("speed-up", speedUp);
  const coloured = (colour: string, share = 0): HTMLElement => {
    const block = element("i");
    Object.assign(block.style, { background: colour, flexGrow: share });
    return block;
  };
  byId("stage-bar").replaceChildren(...stages.map(({ colour, share }) => coloured(colour, share)));
  rebuild(byId("stages"), stages.length, () =>
    stages.map(({ name, colour }) =>
      element("div", {}, element("dt", {}, coloured(colour), name), element("dd", { id: `stage-${name}` })),
    ),
  );
  for (const { name, text } of stages) setText(`stage-${name}`, text);
  if (byId("scaling", HTMLDetailsElement).open) byId("live-chart").replaceChildren(chart(markup));
}

function showRace({ sides, result, method }: Reports["race"]): void {
  byId("race-sides").replaceChildren(
    ...sides.map(({ name, detail, rate }) =>
      element("div", {}, element("strong", {}, name), element("span", {}, rate), element("small", {}, detail)),
    ),
  );
  setText("race-result", result);
  setText("race-method", method);
}

export function setUpTimings(connection: Connection): void {
  let racing = false;
  let hideProgress: number | undefined;
  byId("race").onclick = () => connection.send({ type: racing ? "stop" : "race" });
  connection.on("race", showRace);
  connection.on("panels", ({ activity, timings }) => {
    racing = activity === "race";
    document.body.classList.toggle("racing", racing);
    setText("race", racing ? "End the race" : "Race");
    if (!racing) showRace({ sides: [], result: "", method: "" });
    showTimings(timings);
  });
  connection.on("progress", ({ fraction, text }) => {
    for (const bar of document.querySelectorAll("progress")) bar.value = fraction;
    for (const label of document.querySelectorAll(".progress-text")) label.textContent = text;
    byId("busy").hidden = document.querySelector("dialog[open]") !== null;
    clearTimeout(hideProgress);
    hideProgress = setTimeout(() => (byId("busy").hidden = true), 400);
  });
}
