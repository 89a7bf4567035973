// The result of `collide`.

/** @typedef {{branches: string[], failing: Failure[], recipient: string, notice: string}} Collision */
/** @typedef {{candidates: number, measured: number, interfering: number, pairs: {branches: string[], tests: string[] | null}[]}} Study */
/**
 * @typedef {object} CollideResult
 * @property {{name: string, verdict: string, because_of: string[], failing: Failure[]}[]} [branches]
 * @property {{branches: string[], paths: string[]}[]} conflicts
 * @property {Collision[]} collisions
 * @property {Collision[]} intermittent
 * @property {string[]} landable
 * @property {Study | null} interference
 */

/** @type {(verb: string) => (collision: Collision) => Child} */
const collisionView = (verb) => (collision) => [
  html("h2", {}, `${collision.branches.join(" and ")} ${verb}`),
  failures(collision.failing),
  collision.notice &&
    folded(`A notice for ${collision.recipient}`, () => html("pre", {}, collision.notice)),
];

/** @type {(study: Study) => Child} */
const studyView = (study) => [
  html("h2", {}, `Interference in ${study.interfering} of ${study.measured} measured pairs`),
  study.interfering > 0 &&
    table(
      ["Pair", "Tests"],
      study.pairs
        .filter((pair) => pair.tests?.length)
        .map((pair) => [pair.branches.join(" and "), pair.tests?.join(", ") ?? ""]),
    ),
];

/** @type {(result: CollideResult) => Child} */
function collideView(result) {
  const { branches, interference } = result;
  if (!branches) return interference && studyView(interference);
  return [
    html("h1", {}, `${result.landable.length} of ${branches.length} can land`),
    table(
      ["Branch", "Verdict", "Because of"],
      branches.map((each) => [
        each.name,
        toned(each.verdict === "ok" ? "good" : "bad", each.verdict),
        each.because_of.join(", "),
      ]),
    ),
    result.collisions.map(collisionView("pass alone and fail together")),
    result.intermittent.map(collisionView("sometimes fail together")),
    branches
      .filter((each) => each.failing.length > 0)
      .map((each) => [html("h2", {}, `${each.name}: ${each.verdict}`), failures(each.failing)]),
    result.conflicts.length > 0 && [
      html("h2", {}, "Conflicts"),
      table(
        ["Between", "In"],
        result.conflicts.map((each) => [each.branches.join(" and "), each.paths.join(", ")]),
      ),
    ],
    findingSections(result),
    interference && studyView(interference),
  ];
}
