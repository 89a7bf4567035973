// Puts Handoff's runner into vitest's workers, and reports what happens outside the tests.
import { fileURLToPath } from "node:url";
import events from "./handoff-events.cjs";

const { describe, emit, failRun, locationOf, reaches, watchCoverage } = events;

/** The errors of a file or a `describe` block itself. @param {any} task @returns {any[]} */
function errorsOutsideTests(task) {
  if (task.type === "test") return [];
  return [...(task.result?.errors ?? []), ...(task.tasks ?? []).flatMap(errorsOutsideTests)];
}

/** A global teardown fails the run by setting the exit code. @param {any} vitest */
function watchTeardown(vitest) {
  const close = vitest.close.bind(vitest);
  vitest.close = async () => {
    const before = process.exitCode;
    process.exitCode = undefined;
    await close();
    if (process.exitCode) failRun("global teardown", `It set the exit code ${process.exitCode}.`);
    else process.exitCode = before;
  };
}

export default class Reporter {
  /** @param {any} vitest */
  onInit(vitest) {
    this.vitest = vitest;
    for (const project of vitest.projects) {
      project.config.runner = fileURLToPath(new URL("vitest-runner.mjs", import.meta.url));
      project.config.maxConcurrency = 1;
      const allowed = (project.vite ?? project.server).config.server.fs.allow;
      allowed.push(fileURLToPath(new URL(".", import.meta.url)));
    }
    // An old failing test must not hide a new gap.
    vitest.config.coverage.reportOnFailure = true;
    emit("ready");
  }

  onTestRunEnd() {
    for (const file of this.vitest.state.getFiles()) {
      const location = locationOf(file.filepath);
      const [error] = errorsOutsideTests(file);
      if (error && reaches(location)) {
        emit("fault", { location, outcome: "unloadable", message: describe(error) });
      }
    }
    for (const error of this.vitest.state.getUnhandledErrors()) {
      const ignored = this.vitest.config.dangerouslyIgnoreUnhandledErrors;
      if (ignored && (error.VITEST_TEST_PATH || !/worker/i.test(error.message))) continue;
      if (error.VITEST_TEST_PATH) {
        const location = locationOf(error.VITEST_TEST_PATH);
        emit("fault", { location, outcome: "failed", message: describe(error) });
      } else {
        // A worker died. Without an `end`, Handoff charges that to whatever was running.
        console.error(describe(error));
        return;
      }
    }
    emit("end");
    watchCoverage(/ERROR: (Coverage for|Uncovered) .*threshold/);
    watchTeardown(this.vitest);
  }

  /** What vitest called the hook above before version 3. */
  onFinished() {
    if (parseInt(this.vitest.version ?? "2", 10) < 3) this.onTestRunEnd();
  }
}
