// Reports to Handoff what happens to a jest run outside its tests.
"use strict";
const { performance } = require("node:perf_hooks");
const {
  describe,
  emit,
  failRun,
  isWhole,
  locationOf,
  reaches,
  watchCoverage,
} = require("./handoff-events.cjs");

const LINGER_MS = 2000;

/** jest marks the start and the end of its phases, from version 29.5. @param {string} phase */
const isIn = (phase) =>
  performance.getEntriesByName(`jest/${phase}:start`).length >
  performance.getEntriesByName(`jest/${phase}:end`).length;

/** A handle that a test left open would have gone with its worker, but here there is none. */
function exitOnceIdle() {
  let idle = false;
  setInterval(() => {
    const wasIdle = idle;
    idle = !isIn("scheduleAndRun") && !isIn("globalTeardown");
    if (wasIdle && idle) process.exit();
  }, LINGER_MS / 2).unref();
}

module.exports = class Reporter {
  onRunStart() {
    emit("ready");
  }

  /** @param {{path: string}} file */
  onTestFileStart(file) {
    emit("open", { location: locationOf(file.path) });
  }

  /** @param {{path: string}} file @param {any} result */
  onTestFileResult(file, result) {
    const location = locationOf(file.path);
    if (result.testExecError && reaches(location)) {
      const message = result.testExecError.message || result.failureMessage || "";
      emit("fault", { location, outcome: "unloadable", message });
    }
    emit("close");
  }

  /** @param {unknown} _contexts @param {any} results */
  onRunComplete(_contexts, results) {
    emit("end");
    watchCoverage(/Jest: .*(threshold|Coverage data)/);
    process.on("uncaughtExceptionMonitor", (error) => failRun("unhandled error", describe(error)));
    process.on("exit", (code) => {
      const { snapshot } = results;
      if (code !== 0 && isIn("globalTeardown"))
        failRun("global teardown", `It ended jest with exit code ${code}.`);
      if (isWhole && !results.success && snapshot.failure && snapshot.filesRemoved > 0)
        failRun(
          "obsolete snapshots",
          `No test has these: ${snapshot.filesRemovedList.map(locationOf)}`,
        );
    });
    exitOnceIdle();
  }
};
