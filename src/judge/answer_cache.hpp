#pragma once

#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "judge/trial.hpp"
#include "record/codec.hpp"
#include "sys/blob_cache.hpp"
#include "sys/stamp.hpp"

namespace handoff::judge {

/// The answers that outlast a command. It is safe to share between threads and processes.
///
/// A key holds all that is known before a run: the tree, the ordered selection, the settings, the
/// variables and the sandbox. The answer under it lists the files that the run turned out to rest
/// on, and is given only while those are as they were.
class AnswerCache {
 public:
  explicit AnswerCache(const TestEnvironment& environment);

  [[nodiscard]] std::string key_of(const Question& question) const;
  std::optional<Trial> find(const Question& question);
  /// Starts to look at inputs that `keep` will need. Only the first call does anything.
  void expect(const Strings& inputs);
  /// Takes note of a run. If it contradicts an earlier one, the question is never answered from
  /// here again, and all else that this command has heard about its tree is dropped.
  void compare(const Question& question, const Trial& trial);
  /// The same, and keeps it if that is safe.
  void keep(const Question& question, const Trial& trial);

 private:
  std::optional<record::StoredAnswer> stored(const Question& question);
  bool contradicts(const Question& question, const Trial& trial);
  std::optional<sys::Stamp> stamp_of(const Strings& inputs);

  const TestEnvironment* environment_;
  sys::BlobCache blobs_;
  sys::FileTime began_;
  std::string identity_;
  std::string history_;

  std::mutex stamping_;
  std::optional<sys::Stamp> programs_;
  std::map<std::string, std::optional<sys::Stamp>> stamps_;  ///< each is taken once in a command

  std::mutex mutex_;
  std::map<std::string, std::set<std::string>> keys_;  ///< by tree
  std::set<std::string> doubted_;                      ///< keys with mixed outcomes
  std::future<void> stamper_;                          // last, so that it ends before what it uses
};

}  // namespace handoff::judge
