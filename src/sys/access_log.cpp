#include "sys/access_log.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "sys/platform.hpp"

// An entry is its kind, a flag, and then its scope and its path, each with a null at its end.
namespace handoff::sys {
namespace {

constexpr char gap_entry = '?';
constexpr char hindrance_entry = '!';
constexpr char stops_entry = '#';
constexpr std::uint64_t stops_in_an_entry = 1000;

std::string take_text(std::string_view& rest) {
  const std::size_t end = std::min(rest.find('\0'), rest.size());
  std::string text(rest.substr(0, end));
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return text;
}

}  // namespace

void Accesses::add(const Accesses& more) {
  all.insert(all.end(), more.all.begin(), more.all.end());
  is_complete = is_complete && more.is_complete;
  is_hindered = is_hindered || more.is_hindered;
  stops += more.stops;
}

AccessLog::AccessLog() : file_(unnamed_file()) {
  if (!file_ || fcntl(file_.get(), F_SETFL, O_APPEND) != 0) throw_errno("cannot observe a command");
}

Accesses AccessLog::take() {
  struct stat status{};
  fstat(file_.get(), &status);
  std::string text(static_cast<std::size_t>(status.st_size - taken_), '\0');
  Accesses found;
  found.is_complete = pread(file_.get(), text.data(), text.size(), taken_) == std::ssize(text);
  taken_ = status.st_size;
  for (std::string_view rest = text; rest.size() > 2;) {
    const char kind = rest[0];
    const bool flag = rest[1] == '1';
    rest.remove_prefix(2);
    Access access{static_cast<Access::Kind>(kind), flag, take_text(rest), take_text(rest)};
    if (kind == gap_entry || kind == hindrance_entry) {
      found.is_complete = false;
      found.is_hindered = found.is_hindered || kind == hindrance_entry;
    } else if (kind == stops_entry) {
      found.stops += stops_in_an_entry;
    } else {
      found.all.push_back(std::move(access));
    }
  }
  return found;
}

void AccessWriter::write_entry(char kind, bool flag, std::string_view scope,
                               std::string_view path) const {
  std::string entry{kind, flag ? '1' : '0'};
  entry.append(scope).append(1, '\0').append(path).append(1, '\0');
  // The command dies with its tracer, so a run with an entry missing never counts.
  if (write(descriptor_, entry.data(), entry.size()) != std::ssize(entry)) _exit(128 + 9);
}

void AccessWriter::add(const Access& access) const {
  write_entry(static_cast<char>(access.kind), access.existed, access.scope, access.path);
}

void AccessWriter::note_gap() const { write_entry(gap_entry, false, {}, {}); }

void AccessWriter::note_hindrance() const { write_entry(hindrance_entry, false, {}, {}); }

void AccessWriter::note_stop() {
  if (++stops_ % stops_in_an_entry == 0) write_entry(stops_entry, false, {}, {});
}

}  // namespace handoff::sys
