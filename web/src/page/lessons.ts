// A lesson's dialog: the question, a prediction, and then the measurement.
import type { LessonFigure, LessonQuestion, Reports } from "../messages";
import type { Connection } from "./connection";
import { byId, chart, download, element, setText } from "./dom";

function buildFigure({ title, panels, excerpts }: LessonFigure): HTMLElement[] {
  return [
    element("h3", {}, title),
    ...panels.flatMap((panel) => [
      element("p", { className: panel.recorded ? "caution" : "quiet" }, panel.heading),
      chart(panel.chart),
    ]),
    ...excerpts.map((excerpt) =>
      element("details", {}, element("summary", {}, excerpt.title), element("pre", { tabIndex: 0 }, excerpt.code)),
    ),
  ];
}

function showResult(result: Reports["lesson"], prediction: number): void {
  const verdict =
    result.right === null ? "" : result.right === prediction ? " You predicted that." : " You predicted otherwise.";
  byId("lesson-running").hidden = true;
  setText("lesson-answer", result.answer + verdict);
  byId("lesson-result").replaceChildren(
    ...result.warnings.map((text) => element("p", { className: "caution" }, text)),
    ...result.explanations.flatMap(({ heading, sentences }) => [
      element("h3", {}, heading),
      ...sentences.map((text) => element("p", {}, text)),
    ]),
    ...result.figures.flatMap(buildFigure),
    element(
      "button",
      { onclick: () => download(`${result.name}.json`, new Blob([result.file])) },
      "Download the result",
    ),
  );
}

export function setUpLessons(connection: Connection): void {
  const dialog = byId("lesson-dialog", HTMLDialogElement);
  let prediction = 0;
  const clear = (running: boolean): void => {
    byId("lesson-running").hidden = !running;
    setText("lesson-answer", "");
    byId("lesson-result").replaceChildren();
  };
  const ask = ({ name, question, predictions }: LessonQuestion): void => {
    const predict = (index: number): void => {
      prediction = index;
      [...byId("predictions").children].forEach((button, k) => (button.ariaPressed = String(k === index)));
      clear(true);
      connection.send({ type: "lesson", name });
    };
    setText("question", question);
    byId("predictions").replaceChildren(
      ...predictions.map((text, k) =>
        element("button", { onclick: () => predict(k), ariaPressed: "false" }, `${"ABCDEF"[k]}: ${text}`),
      ),
    );
    clear(false);
    dialog.showModal();
  };
  connection.on("catalogue", ({ lessons }) => {
    byId("lessons").replaceChildren(
      ...lessons.map((lesson) =>
        element("button", { onclick: () => ask(lesson) }, element("strong", {}, lesson.name), ` ${lesson.question}`),
      ),
    );
  });
  connection.on("lesson", (result) => showResult(result, prediction));
  dialog.onclose = () => connection.send({ type: "stop" });
}
