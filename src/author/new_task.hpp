#pragma once

#include <string>

#include "discover/init.hpp"
#include "discover/soundness.hpp"

namespace handoff::author {

struct NewTaskRequest {
  Path config;         ///< empty: the repository's own
  std::string commit;  ///< empty: stub the units of HEAD
  Path out;
  judge::Options options;
  Seconds budget{};
  std::size_t most_units = discover::default_most_units;
  Progress progress;
};

struct NewTask {
  Path folder;
  Config config;
  discover::Discovery discovery;
  std::size_t stubs = 0;
  Strings spared;                 ///< functions of the units that are left whole
  discover::Soundness soundness;  ///< an unsound task is not written
};

NewTask make_task(const NewTaskRequest& request);

}  // namespace handoff::author
