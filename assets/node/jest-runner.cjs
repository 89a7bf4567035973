// jest's own test runner, jest-circus, made to follow Handoff's plan and to stream outcomes.
"use strict";
const {
  declineUnlessReached,
  describe,
  emit,
  idMaker,
  locationOf,
  wants,
} = require("./handoff-events.cjs");

/** The copy that belongs to the jest that is running, wherever the package manager put it. */
function findCircus() {
  const loaded = Object.keys(require.cache).filter((path) => path.includes("/jest-config/"));
  const circus = require(
    require.resolve("jest-circus/runner", { paths: [...loaded, process.cwd()] }),
  );
  return circus.default ?? circus;
}

/** @param {any} block @param {string[]} names @returns {Generator<[any, string[]]>} */
function* testsIn(block, names) {
  for (const child of block.children) {
    if (child.type === "test") yield [child, [...names, child.name]];
    else yield* testsIn(child, [...names, child.name]);
  }
}

/** @param {string} location @param {any} globals @returns {(event: any, state: any) => void} */
function listener(location, globals) {
  /** The failures of tests that `jest.retryTimes` may run again. @type {Map<string, object>} */
  const held = new Map();
  /** @type {Map<unknown, string>} */
  const ids = new Map();
  return (event, state) => {
    if (event.name === "run_start") {
      const makeId = idMaker(location);
      for (const [test, names] of testsIn(state.rootDescribeBlock, [])) {
        const id = makeId(names);
        if (wants(id)) ids.set(test, id);
        else test.mode = "skip";
      }
      emit("planned", { ids: [...ids.values()] });
    }
    if (event.name === "run_finish")
      held.forEach((result, id) => emit("result", { id, ...result }));
    const id = ids.get(event.test);
    if (id === undefined) return;
    if (event.name === "test_start") emit("start", { id });
    if (event.name === "test_skip" || event.name === "test_todo") {
      emit("result", { id, outcome: "skipped", message: "It is marked skip or todo." });
    }
    if (event.name !== "test_done") return;
    const retries = Number(globals[Symbol.for("RETRY_TIMES")] ?? 0);
    const again = event.test.errors.length > 0 && event.test.invocations <= retries;
    if (again) held.set(id, resultOf(event.test));
    else held.delete(id);
    emit(again ? "pause" : "result", { id, ...resultOf(event.test) });
  };
}

/** @param {any} test */
function resultOf(test) {
  if (test.errors.length === 0) {
    return test.failing
      ? { outcome: "skipped", message: "It is marked as expected to fail." }
      : { outcome: "passed" };
  }
  const message = describe([test.errors[0]].flat().find((error) => error !== undefined));
  return { outcome: message.startsWith("Exceeded timeout") ? "timed_out" : "failed", message };
}

/** @param {any} globalConfig @param {any} config @param {any} environment @param {any} runtime
 * @param {string} path @param {any[]} rest */
module.exports = function run(globalConfig, config, environment, runtime, path, ...rest) {
  const location = locationOf(path);
  declineUnlessReached(location);
  const theirs = environment.handleTestEvent?.bind(environment);
  const ours = listener(location, environment.global);
  /** @param {any} event @param {any} state */
  environment.handleTestEvent = (event, state) => {
    ours(event, state);
    return theirs?.(event, state);
  };
  return findCircus()(globalConfig, config, environment, runtime, path, ...rest);
};
