#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "core/text.hpp"
#include "record/line_file.hpp"
#include "record/repeats.hpp"
#include "sys/http.hpp"

namespace handoff::record {

/// Every request of one round, and its answer, without secrets. docs/agents.md describes the
/// lines. A round that is resumed appends to its file. It is safe to share between threads.
class Transcript {
 public:
  struct Answer {
    int status = 0;
    std::string error;
    std::string body;
    Strings events;  ///< the data of each, if it was streamed
  };

  /// The file is made by the first request.
  explicit Transcript(Path file) : path_(std::move(file)) {}

  /// `request.url` is from the API's root. Returns the request's number.
  int add_request(const sys::HttpRequest& request);
  void add_answer(int request, const Answer& answer);

 private:
  void write(const char* event, const Json& fields);

  Path path_;
  std::mutex mutex_;
  std::optional<LineFile> file_;
  Repeats repeats_;
  int requests_ = 0;
};

}  // namespace handoff::record
