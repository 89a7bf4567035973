#include "record/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "record/codec.hpp"
#include "record/masking.hpp"
#include "sys/error.hpp"
#include "sys/process.hpp"

namespace handoff::record {

namespace {

bool fits_its_plan(const History& history) {
  return !history.plan || std::ranges::all_of(history.steps, [&](const StepJudged& judged) {
    return judged.step < history.plan->steps.size();
  });
}

}  // namespace

History parse_history(std::string_view text, const std::string& origin) {
  History history;
  int number = 0;
  sys::LineBuffer().feed(text, [&](std::string_view line) {
    ++number;
    try {
      auto event = decode(line);
      if (!event) return;
      history.add(std::move(*event));
      if (!fits_its_plan(history)) throw UsageError("the line is at odds with the chain's plan");
    } catch (const UsageError& error) {
      throw UsageError(origin + ":" + std::to_string(number) + ": " + error.what(), error.remedy());
    }
  });
  return history;
}

History read_history(const Path& file) { return parse_history(sys::read_file(file), file); }

Journal::Journal(Path file, Listener listener)
    : path_(std::move(file)), listener_(std::move(listener)) {
  if (sys::is_file(path_)) {
    history_ = read_history(path_);
    fs::resize_file(path_, sys::read_file(path_).rfind('\n') + 1);
  }
  file_ = sys::Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
  if (!file_) sys::throw_errno("cannot open " + path_.string());
}

void Journal::append(const Event& event) {
  const Seconds now = std::chrono::floor<std::chrono::milliseconds>(
      std::chrono::system_clock::now().time_since_epoch());
  std::string line = encode(event, now.count()) + "\n";
  // The start holds only what the user asked for, and a resumed run is compared with it.
  if (!std::holds_alternative<RunStarted>(event)) line = masked_json(line);
  const std::scoped_lock lock(mutex_);
  const off_t end = lseek(file_.get(), 0, SEEK_END);
  if (!file_.write_all(line)) {
    // On a full disk, take back the part that was written: a later line must not join it.
    const int cause = errno;
    (void)!ftruncate(file_.get(), end);
    errno = cause;
    sys::throw_errno("cannot write " + path_.string());
  }
  history_.add(event);
  if (listener_) listener_(event, history_);
}

}  // namespace handoff::record
