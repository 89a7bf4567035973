// The overview of a report: findings, charts, tables and the list of runs.

/** @typedef {{title: string, note: string, headings: string[], rows: string[][]}} ReportTable */

const RUNS_AT_ONCE = 50;

/**
 * A place in the scatter plot stands for all its runs, since its circles hide each other.
 * @type {(run: Run, choice: Choice) => boolean}
 */
function isChosen(run, { name, setting, x, y }) {
  const inBin = (/** @type {number?} */ rate, /** @type {number | undefined} */ bin) =>
    bin === undefined || (rate !== null && binned(rate) === bin);
  return (
    (name ?? run.name) === run.name &&
    (x !== undefined || (setting ?? run.setting) === run.setting) &&
    inBin(run.test_pass_rate, x) &&
    inBin(run.adpr, y)
  );
}

/** @type {(runs: Run[]) => {element: HTMLElement, choose: (choice: Choice) => void}} */
function runList(runs) {
  const search = html("input", {
    type: "search",
    placeholder: "Task, model, protocol or verdict",
    "aria-label": "Search the runs",
    size: 34,
  });
  const list = html("div");
  const element = html("section", { id: "runs" }, html("h2", {}, "Runs"), search, list);
  const entries = runs.map((run, index) => ({
    run,
    index,
    words: `${run.task} ${run.name} ${run.setting} ${verdictOf(run).textContent}`.toLowerCase(),
  }));
  /** @type {(label: string, action: () => void) => HTMLElement} */
  const button = (label, action) => Object.assign(html("button", {}, label), { onclick: action });

  /** @type {(choice: Choice, most?: number) => void} */
  function show(choice, most = RUNS_AT_ONCE) {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const found = entries.filter(
      ({ run, words }) => isChosen(run, choice) && wanted.every((word) => words.includes(word)),
    );
    const rows = found
      .slice(0, most)
      .map(({ run, index }) => [
        html("a", { href: `#run-${index}` }, run.task),
        run.name,
        run.setting,
        verdictOf(run),
        percent(run.adpr),
        percent(run.test_pass_rate),
        run.tokens?.toLocaleString("en") ?? "-",
      ]);
    search.oninput = () => show(choice);
    list.replaceChildren();
    fill(list, {}, [
      html(
        "p",
        { class: "faint" },
        `${found.length} of ${runs.length} runs. `,
        !!choice.setting && button("Show all", () => show({})),
      ),
      table(["Task", "Model", "Protocol", "Verdict", "ADPR", "Test Pass Rate", "Tokens"], rows),
      found.length > most && button("Show more", () => show(choice, most + 4 * RUNS_AT_ONCE)),
    ]);
  }
  show({});
  return {
    element,
    choose(choice) {
      search.value = "";
      show(choice);
      element.scrollIntoView();
    },
  };
}

/** @type {(main: HTMLElement, report: Summary, tables: ReportTable[], runs: Run[]) => void} */
function showReport(main, report, tables, runs) {
  const list = runList(runs);
  const figures = chartsOf(report, runs).map((chart) => ({ chart, place: html("div") }));
  const overview = html(
    "div",
    {},
    html("h1", {}, "Handoff report"),
    html(
      "ul",
      { id: "findings" },
      report.findings.map((each) => html("li", {}, each)),
    ),
    html(
      "div",
      { class: "charts" },
      figures.map(({ chart, place }) =>
        html("figure", {}, html("h2", {}, chart.title), note(chart.note), place),
      ),
    ),
    html("h2", {}, "Tables"),
    tables.map((each, index) =>
      folded(each.title, () => [note(each.note), table(each.headings, each.rows)], index === 0),
    ),
    list.element,
  );
  const detail = html("div");
  main.append(overview, detail);

  const dark = matchMedia("(prefers-color-scheme: dark)");
  let drawnFor = "";
  function redraw() {
    const wanted = `${overview.clientWidth} ${dark.matches}`;
    if (overview.hidden || wanted === drawnFor) return;
    drawnFor = wanted;
    for (const { chart, place } of figures) draw(chart, place, list.choose);
  }
  function follow() {
    const run = runs[Number(/^#run-(\d+)$/.exec(location.hash)?.[1])];
    overview.hidden = run !== undefined;
    detail.replaceChildren();
    redraw();
    if (run) {
      fill(detail, {}, [html("p", {}, html("a", { href: "#runs" }, "← All runs")), runView(run)]);
      scrollTo(0, 0);
    } else if (location.hash === "#runs") {
      list.element.scrollIntoView();
    }
  }
  addEventListener("hashchange", follow);
  addEventListener("resize", redraw);
  dark.addEventListener("change", redraw);
  follow();
}
