#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sys/descriptor.hpp"

/// What the processes of a command asked of the file system and the network.
namespace handoff::sys {

/// A process that looks for this, followed by a name, puts its later accesses and those of its new
/// children in the scope of that name.
inline constexpr std::string_view scope_mark = "/handoff-scope:";
/// An access is logged once in each scope, until a process looks for this.
inline constexpr std::string_view restart_mark = "/handoff-again";

struct Access {
  enum class Kind : char {
    probe = 'p',    ///< whether it is there, and what it is
    look = 's',     ///< its size and times too
    read = 'r',     ///< for a link, where it leads
    list = 'l',     ///< the names in a folder
    move = 'm',     ///< a folder, whose files may then be read under other names
    write = 'w',    ///< also to make it or to remove it
    connect = 'c',  ///< to a socket; with no path, to an address of the network
  };
  Kind kind = Kind::probe;
  bool existed = false;
  std::string scope;
  std::string path;  ///< as the process sees it: absolute, and through no link
};

struct Accesses {
  std::vector<Access> all;  ///< in the order in which they first happened
  bool is_complete = true;
  bool is_hindered = false;  ///< a process tried what it cannot do while it is observed
  std::uint64_t stops = 0;   ///< about how often one had to wait for the observer

  void add(const Accesses& more);
};

/// A file that the tracer's process writes and ours reads.
class AccessLog {
 public:
  AccessLog();

  [[nodiscard]] int descriptor() const { return file_.get(); }
  /// All since the last call.
  Accesses take();

 private:
  Descriptor file_;
  off_t taken_ = 0;
};

/// The tracer's end of an AccessLog.
class AccessWriter {
 public:
  explicit AccessWriter(int descriptor) : descriptor_(descriptor) {}

  void add(const Access& access) const;
  void note_gap() const;
  void note_hindrance() const;
  void note_stop();

 private:
  void write_entry(char kind, bool flag, std::string_view scope, std::string_view path) const;

  int descriptor_;
  std::uint64_t stops_ = 0;
};

}  // namespace handoff::sys
