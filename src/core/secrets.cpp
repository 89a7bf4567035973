#include "core/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <mutex>

namespace handoff {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t shortest_secret = 8;
/// Less than this, left by a cut, tells little and is too like other text.
constexpr std::size_t shortest_piece = 6;

bool starts_with_any(std::string_view text, const Strings& starts) {
  return std::ranges::any_of(starts, [&](const auto& each) { return text.starts_with(each); });
}

bool ends_with_any(std::string_view text, const Strings& ends) {
  return std::ranges::any_of(ends, [&](const auto& each) { return text.ends_with(each); });
}

Strings pieces_of(std::string text, std::string_view separators) {
  std::ranges::replace_if(text, [&](char each) { return separators.find(each) != npos; }, '\n');
  return split(text, '\n');
}

bool is_secret_name(const std::string& name) {
  static const Strings telling{"key", "keys",   "pass", "pwd",  "pw",  "auth",   "authorization",
                               "pat", "bearer", "jwt",  "salt", "dsn", "cookie", "signature"};
  static const Strings telling_ends{"token",      "secret", "secrets",    "password",   "passwd",
                                    "passphrase", "apikey", "accesskey",  "privatekey", "secretkey",
                                    "webhook",    "creds",  "credential", "credentials"};
  static const Strings harmless{"public", "publishable", "cache", "sort", "primary", "partition"};
  static const Strings about_one{
      "file",   "path",      "dir",     "name",     "type",   "user",   "username", "host",
      "mode",   "method",    "backend", "provider", "helper", "domain", "ttl",      "timeout",
      "expiry", "algorithm", "model",   "strategy", "header", "region"};
  const Strings words = pieces_of(lower_case(name), "_-.:/ 0123456789");
  if (words.empty() || name == "PWD" || name.starts_with("GIT_CONFIG_KEY_") ||
      has(about_one, words.back()))
    return false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool is_harmless = words[at] == "key" && at > 0 && has(harmless, words[at - 1]);
    if (!is_harmless && (has(telling, words[at]) || ends_with_any(words[at], telling_ends)))
      return true;
  }
  return false;
}

/// A key in base 64 may start with a slash too, but hardly with a folder's name.
bool is_path(const std::string& value) {
  static const Strings starts{"./", "../", "~/", "/Users/"};
  static const Strings ends{".pem", ".key", ".json", ".crt", ".p12", ".pub", ".txt"};
  if (starts_with_any(value, starts) || ends_with_any(value, ends)) return true;
  const std::size_t end = value.find_first_not_of("abcdefghijklmnopqrstuvwxyz._-", 1);
  return value.starts_with('/') && (end == npos || (end > 2 && value[end] == '/'));
}

bool is_ordinary(const std::string& value) {
  static const Strings words{"password", "postgres",  "postgresql", "localhost",   "changeme",
                             "disabled", "required",  "optional",   "development", "production",
                             "rabbitmq", "undefined", "anonymous",  "placeholder"};
  return has(words, lower_case(value)) || value.starts_with("${") || value.starts_with("$(") ||
         is_path(value);
}

/// How often it goes between digits, small letters and capitals. Words seldom do.
std::size_t changes_of_kind(std::string_view text) {
  std::size_t changes = 0;
  int last = 0;
  for (const char each : text) {
    const auto letter = static_cast<unsigned char>(each);
    if (std::isalnum(letter) == 0) continue;
    const int kind = std::isdigit(letter) != 0 ? 1 : 2 + (std::isupper(letter) != 0 ? 1 : 0);
    if (last != 0 && kind != last) ++changes;
    last = kind;
  }
  return changes;
}

bool looks_random(std::string_view value) {
  return value.size() >= 20 && value.find_first_of(" :") == npos &&
         changes_of_kind(value) * 4 >= value.size();
}

/// Whether bytes `from` to `to` of a secret give it away, between `before` and `after`.
bool gives_away(std::string_view secret, std::size_t from, std::size_t to, std::string_view before,
                std::string_view after) {
  static const Strings cuts_after{"...", "…", " [...]", "[..."};
  static const Strings cuts_before{"...", "…", "...] ", "...]"};
  const std::string_view piece = secret.substr(from, to - from);
  return piece.size() == secret.size() || piece.size() >= 24 ||
         (piece.size() >= 12 && changes_of_kind(piece) >= 3) ||
         (from == 0 && starts_with_any(after, cuts_after)) ||
         (to == secret.size() && ends_with_any(before, cuts_before));
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    const char* digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return decoded;
}

/// What stands between "://" and "@". A password is not always encoded, so it may hold a slash.
std::string login_of(const std::string& address) {
  const std::size_t scheme = address.find("://");
  const std::size_t at = address.rfind('@');
  if (scheme == npos || at == npos || at < scheme) return "";
  std::string login = address.substr(scheme + 3, at - scheme - 3);
  const std::size_t slash = login.find('/');
  if (slash == npos) return login;
  const std::size_t colon = login.find(':');
  const bool is_host = slash < colon || login.find_first_not_of("0123456789", colon + 1) == slash;
  return is_host ? login_of(address.substr(0, scheme + 3 + slash)) : login;
}

/// The value that `text` starts with. In quotes, it may go on over several lines.
std::string value_at(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t start = line.find_first_not_of(" \t");
  if (start != npos && contains("\"'`", line.substr(start, 1))) {
    for (std::size_t at = start + 1; at < text.size(); ++at) {
      if (text[at] == text[start]) return std::string(text.substr(start + 1, at - start - 1));
      if (text[at] == '\\' && text[start] == '"') ++at;
    }
  }
  return trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

std::string unescaped(const std::string& value) {
  return replace_all(replace_all(replace_all(value, "\\n", "\n"), "\\\"", "\""), "\\\\", "\\");
}

}  // namespace

void Secrets::keep(const std::string& name, const std::string& value) {
  if (value.size() < shortest_secret || is_ordinary(value)) return;
  const std::unique_lock lock(mutex_);
  const auto [kept, is_new] = names_.try_emplace(value, name);
  const std::string_view secret = kept->first;
  for (std::size_t at = 0; is_new && at + shortest_piece <= secret.size(); ++at) {
    constexpr std::size_t most_alike = 8;  // or a value that repeats itself would be slow to seek
    const std::string_view start = secret.substr(at, shortest_piece);
    if (at == 0 || places_.count(start) < most_alike)
      places_.emplace(start, Place{secret, kept->second, at});
  }
}

void Secrets::learn_address(const std::string& name, const std::string& address) {
  constexpr std::size_t shortest_token = 16;
  const std::string login = login_of(address);
  const std::size_t colon = login.find(':');
  const std::string password = colon == npos ? "" : login.substr(colon + 1);
  keep(name, password);
  keep(name, percent_decoded(password));
  // A short one is recognised by what is around it.
  if (!password.empty() && password.size() < shortest_secret) keep(name, login);
  if (const std::string user = login.substr(0, colon);
      user.size() >= shortest_token && changes_of_kind(user) >= 3)
    keep(name, user);
  if (const std::string last = address.substr(address.rfind('/') + 1);
      is_secret_name(name) && last.size() >= shortest_token && changes_of_kind(last) >= 3)
    keep(name, last);
}

void Secrets::learn(const std::string& name, const std::string& value) {
  const std::string whole = trim(value);
  const std::size_t scheme = whole.find("://");
  if (is_secret_name(name) && (scheme == npos || scheme > whole.find_first_of(" \"\n"))) {
    keep(name, whole);
    if (whole.starts_with("Bearer ") || whole.starts_with("Basic "))
      keep(name, whole.substr(whole.find(' ') + 1));
  }
  for (const auto& word : pieces_of(whole, " \t\"'")) {
    const bool is_list = word.find("://") != word.rfind("://");
    for (const auto& address : pieces_of(word, is_list ? ",;" : "")) {
      if (contains(address, "://")) learn_address(name, address);
    }
  }
  // A query, a connection string or a list of flags.
  for (const auto& pair : pieces_of(whole, "?&; ")) {
    const std::size_t equals = pair.find('=');
    if (equals != npos && is_secret_name(pair.substr(0, equals)))
      keep(name, pair.substr(equals + 1));
  }
}

void Secrets::learn(const std::map<std::string, std::string>& variables) {
  for (const auto& [name, value] : variables) learn(name, value);
}

void Secrets::learn_file(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::size_t equals = line.find_first_of("=:");
    // The name may follow `export`, or the mark of a comment: a test can print those lines too.
    const Strings words = pieces_of(std::string(line.substr(0, equals)), " \t#");
    if (equals != npos && !words.empty()) {
      const std::string value = value_at(text.substr(equals + 1));
      learn(words.back(), value);
      learn(words.back(), unescaped(value));
      if (looks_random(value)) keep(words.back(), value);
    }
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
}

std::string Secrets::mask(std::string_view text) const {
  const std::shared_lock lock(mutex_);
  if (places_.empty()) return std::string(text);
  std::string masked;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    std::size_t longest = 0;
    std::string_view name;
    for (auto [each, end] = places_.equal_range(rest.substr(0, shortest_piece)); each != end;
         ++each) {
      const Place& place = each->second;
      const auto length = static_cast<std::size_t>(
          std::ranges::mismatch(rest, place.secret.substr(place.offset)).in1 - rest.begin());
      if (length > longest && gives_away(place.secret, place.offset, place.offset + length,
                                         text.substr(0, at), rest.substr(length))) {
        longest = length;
        name = place.name;
      }
    }
    if (longest == 0) {
      masked += text[at++];
    } else {
      masked.append("[secret ").append(name).append("]");
      at += longest;
    }
  }
  return masked;
}

bool Secrets::empty() const {
  const std::shared_lock lock(mutex_);
  return names_.empty();
}

Secrets& known_secrets() {
  static Secrets secrets;
  return secrets;
}

bool is_env_file(std::string_view path) {
  static const Strings starts{".env.", ".env-", ".env_", ".envrc", ".flaskenv"};
  static const Strings examples{"example", "sample", "template", "dist"};
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.ends_with(".env") ||
         (name.starts_with('.') && starts_with_any(name, starts) && !ends_with_any(name, examples));
}

std::string without_password(const std::string& address) {
  const std::string login = login_of(address);
  if (login.empty()) return address;
  const std::string user =
      address.starts_with("http") ? "" : login.substr(0, login.find(':')) + "@";
  return std::string(address).replace(address.find("://") + 3, login.size() + 1, user);
}

}  // namespace handoff
