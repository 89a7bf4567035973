#include "agents/endpoint.hpp"

#include "sys/environment.hpp"

namespace handoff::agents {
namespace {

constexpr auto openai_key = "OPENAI_API_KEY";
constexpr auto anthropic_key = "ANTHROPIC_API_KEY";
constexpr auto openai_host = "https://api.openai.com";
constexpr auto anthropic_host = "https://api.anthropic.com";

/// One maker's key is never sent to the other. Any other server gets whichever is set.
std::string key_for(Api api, const std::string& url) {
  if (url.starts_with(openai_host)) return trim(sys::variable(openai_key));
  if (url.starts_with(anthropic_host)) return trim(sys::variable(anthropic_key));
  const std::string own = trim(sys::variable(api == Api::messages ? anthropic_key : openai_key));
  return own.empty() ? trim(sys::variable(api == Api::messages ? openai_key : anthropic_key)) : own;
}

}  // namespace

const Strings& key_variables() {
  static const Strings names{openai_key, anthropic_key};
  return names;
}

sys::HttpRequest Endpoint::request(Api api, const std::string& path) const {
  const bool anthropic = api == Api::messages;
  std::string root = base_url.empty()
                         ? sys::variable(anthropic ? "ANTHROPIC_BASE_URL" : "OPENAI_BASE_URL")
                         : base_url;
  if (root.empty()) root = anthropic || model.starts_with("claude") ? anthropic_host : openai_host;
  while (root.ends_with('/')) root.pop_back();
  // By custom, an Anthropic base URL leaves out the version and an OpenAI one has it.
  if ((anthropic || root == openai_host || root == anthropic_host) && !root.ends_with("/v1"))
    root += "/v1";

  sys::HttpRequest made{.url = root + "/" + path,
                        .headers = {{"content-type", "application/json"}}};
  if (const std::string key = key_for(api, root); !key.empty()) {
    if (anthropic) made.headers["x-api-key"] = key;
    if (!anthropic || !root.starts_with(anthropic_host))
      made.headers["authorization"] = "Bearer " + key;
  }
  return made;
}

std::string Endpoint::redact(std::string text) const {
  Strings secrets;
  for (const auto& name : key_variables()) secrets.push_back(trim(sys::variable(name)));
  const std::size_t host = base_url.find("://") + 3;
  const std::size_t at = base_url.find('@');
  if (at != std::string::npos && at > host) secrets.push_back(base_url.substr(host, at - host));
  // A very short key is a placeholder for a local server, and replacing it would garble the text.
  constexpr std::size_t shortest_secret = 8;
  for (const auto& secret : secrets) {
    if (secret.size() >= shortest_secret) text = replace_all(std::move(text), secret, "[redacted]");
  }
  return text;
}

}  // namespace handoff::agents
