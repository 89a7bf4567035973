// Reports to Handoff what happens to a jest run outside its tests.
"use strict";
const { emit, locationOf, reaches } = require("./handoff-events.cjs");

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

  onRunComplete() {
    emit("end");
  }
};
