#pragma once

#include "bench/casting.hpp"
#include "judge/site.hpp"

namespace handoff::bench {

struct Surroundings {
  sys::Sandbox sandbox;
  judge::View view;
};

/// For an agent that works on a user's own requests: their variables, login, files and network.
/// With bubblewrap, its workspace lies over their checkout, where an editable install points, and
/// what it writes into `.venv` or `node_modules` is dropped.
Surroundings users_surroundings(const judge::Site& site, const Casting& agent);

}  // namespace handoff::bench
