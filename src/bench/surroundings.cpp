#include "bench/surroundings.hpp"

namespace handoff::bench {

Surroundings users_surroundings(const judge::Site& site, const Casting& agent) {
  Surroundings found{{.env = sys::inherited_environment(), .network = true}, site.views.back()};
  sys::Sandbox& sandbox = found.sandbox;
  for (const char* name : {"PATH", "VIRTUAL_ENV"}) {
    if (site.sandbox.env.contains(name)) sandbox.env[name] = site.sandbox.env.at(name);
  }
  sys::override_with(sandbox.env, site.settings.env);
  // A command that names a file of the checkout has to see the checkout.
  const bool can_cover = site.sandbox.isolation == sys::Isolation::bubblewrap &&
                         !agent.needs_relay() &&
                         !contains(agent.label(), found.view.path.string() + "/");
  if (can_cover) {
    sandbox.isolation = sys::Isolation::bubblewrap;
    sandbox.mounts = {{sys::Mount::Kind::writable, "/", "/"}};
  }
  return found;
}

}  // namespace handoff::bench
