#include "judge/advice.hpp"

#include <algorithm>

#include "core/paths.hpp"

namespace handoff::judge {
namespace {

struct Server {
  std::string name;
  int port = 0;
  Strings signs;
  std::string table;  ///< under [services.NAME]
};

const std::vector<Server>& known_servers() {
  static const std::vector<Server> servers{
      {"PostgreSQL",
       5432,
       {"postgres", "psycopg", "asyncpg", "pgsql"},
       "[services.db]\nsetup = \"initdb -U postgres $HANDOFF_SERVICE_DIR\"\n"
       "start = \"postgres -D $HANDOFF_SERVICE_DIR\"\nready = \"pg_isready -h 127.0.0.1\""},
      {"Redis",
       6379,
       {"redis", "valkey"},
       "[services.redis]\nstart = \"redis-server --dir $HANDOFF_SERVICE_DIR\""},
      {"MySQL",
       3306,
       {"mysql", "mariadb"},
       "[services.db]\nsetup = \"a command that fills $HANDOFF_SERVICE_DIR\"\n"
       "start = \"mysqld --datadir=$HANDOFF_SERVICE_DIR\""},
      {"MongoDB",
       27017,
       {"mongo"},
       "[services.db]\nstart = \"mongod --dbpath $HANDOFF_SERVICE_DIR\""}};
  return servers;
}

const Strings& connection_failures() {
  static const Strings signs{"connection refused",   "econnrefused",      "network is unreachable",
                             "name resolution",      "eai_again",         " enotfound",
                             "connect call failed",  "could not connect", "is the server running",
                             "connection to server", "failed to connect", "can't connect"};
  return signs;
}

bool misses_a_server(const TestResult& test) {
  const std::string text = lower_case(test.message);
  if (test.outcome != Outcome::skipped) return contains_any(text, connection_failures());
  const bool names_one = contains_any(text, {"server", "database"}) ||
                         std::ranges::any_of(known_servers(), [&](const auto& each) {
                           return contains_any(text, each.signs);
                         });
  return contains_any(text, connection_failures()) ||
         (names_one && !contains(text, "import") &&
          contains_any(text, {"running", "available", "reachable", "need", "require"}));
}

std::string advice_on_servers(const std::string& message, const std::vector<Service>& services) {
  const std::string text = lower_case(message);
  for (const auto& server : known_servers()) {
    const std::string port = std::to_string(server.port);
    if (!contains_any(text, server.signs) && !contains(text, port)) continue;
    if (std::ranges::count(services, server.port, &Service::port) > 0) return "";
    return "It seems to need " + server.name +
           ". To give each tree a server of its own, write in handoff.toml:\n" + server.table +
           "\nport = " + port;
  }
  return "Tests get a private network. To give each tree a server there, write [services.NAME] in "
         "handoff.toml, with its `start` and its `port`. If they need this machine's network, set "
         "network = true under [tests].";
}

}  // namespace

bool a_failure_mentions(const TestReport& report, const Strings& signs) {
  const auto has_a_sign = [&](const std::string& message) { return contains_any(message, signs); };
  return std::ranges::any_of(report.tests(),
                             [&](const auto& test) {
                               return test.second.breaks_suite() && has_a_sign(test.second.message);
                             }) ||
         std::ranges::any_of(report.faults(), has_a_sign, &Fault::message);
}

std::string advice_on(const Error& error, const TestEnvironment& environment) {
  return environment.sandbox.has_private_network() &&
                 misses_a_server({"", Outcome::failed, error.what()})
             ? advice_on_servers(error.what(), environment.services)
             : "";
}

Strings advice_on(const TestReport& report, const TestEnvironment& environment, const Setup& setup,
                  const Strings& absent) {
  Strings notes;
  Strings given;
  const auto advise = [&](const TestResult& test) {
    if (test.passed() || !misses_a_server(test)) return;
    const std::string advice = advice_on_servers(test.message, environment.services);
    const bool is_true = environment.sandbox.has_private_network() || advice.starts_with("It ");
    if (advice.empty() || !is_true || has(given, advice)) return;
    given.push_back(advice);
    notes.push_back(head(test.id, 200) +
                    (test.outcome == Outcome::skipped ? " was skipped for want of a server. "
                                                      : " could not connect. ") +
                    advice);
  };
  for (const auto& [id, test] : report.tests()) advise(test);
  for (const auto& fault : report.faults()) advise(as_result(fault));

  const auto lacks_a_dependency = [&](const Fault& fault) {
    return fault.outcome == Outcome::unloadable && contains(fault.message, "No module named") &&
           std::ranges::none_of(absent, [&](const auto& path) {
             return contains(fault.message, Path(path).stem().string() + "'");
           });
  };
  if (!environment.checkouts.empty() && std::ranges::any_of(report.faults(), lacks_a_dependency)) {
    notes.emplace_back(
        "If the module that is not found is a dependency, install it. Tests run in the "
        "active environment, or else in .venv, venv or env.");
  }
  Strings missed = absent;
  std::erase_if(missed, [&](const std::string& path) {
    const std::string name = Path(normalize_path(path)).filename();
    return !a_failure_mentions(report, {name.substr(0, name.find('.', 1))});
  });
  if (!missed.empty() && a_failure_mentions(report, {"o such file", "No module named",
                                                     "cannot import name", "Cannot find module"})) {
    notes.push_back(
        "A test missed a file. These are not in git, so tests see them only if they are added, or "
        "`keep` under [tests] lists them: " +
        head(join(missed, ", "), 300));
  }
  for (const auto& project : setup.projects) {
    if (project.settings.runner != "command" || !report.tests().contains(project.id)) continue;
    notes.push_back("`" + head(command_line(project), 200) +
                    "` is judged by its exit code alone. With a report for each test (runner = "
                    "\"junit\"), an old failure would not leave a change unproven, and a deleted "
                    "test would be noticed.");
  }
  return notes;
}

}  // namespace handoff::judge
