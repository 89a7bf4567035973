// Shows the result that the page holds.
{
  const { command, result, tables, runs } = JSON.parse(
    document.getElementById("data")?.textContent ?? "",
  );
  const main = document.querySelector("main") ?? document.body;
  document.title = `Handoff ${command}`;
  if (command === "report") {
    showReport(main, result, tables, runs);
  } else {
    const view =
      command === "collide"
        ? collideView(result)
        : command === "check"
          ? checkView(result, runs[0])
          : runView(runs[0]);
    fill(main, {}, [view, result.notes.map(note)]);
  }
}
