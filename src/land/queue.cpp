#include "land/queue.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "land/fields.hpp"
#include "sys/signals.hpp"

namespace handoff::land {
namespace {

using namespace std::chrono_literals;

std::string new_id() {
  return fmt::format(
      "{:020}-{}",
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(),
      getpid());
}

/// Another version may mean something else by the same fields.
std::string text_of_call(const Submission& submission) {
  return dump({{"version", HANDOFF_VERSION}, {"submission", record::write(submission)}});
}

}  // namespace

Ticket::Ticket(const Path& state_folder, Submission submission)
    : folder_(state_folder / "queue"),
      own_{new_id(), std::move(submission)},
      alive_(sys::FileLock::wait_for(file_of(own_.id, ".alive"))) {
  sys::write_file(file_of(own_.id, ".call"), text_of_call(own_.submission));
}

Ticket::~Ticket() { remove(own_.id); }

Path Ticket::file_of(const std::string& id, const char* ending) const {
  return folder_ / (id + ending);
}

void Ticket::remove(const std::string& id) const {
  std::error_code gone;
  for (const char* ending : {".call", ".answer", ".alive"}) fs::remove(file_of(id, ending), gone);
}

bool Ticket::is_waiting(const std::string& id) const {
  if (const auto ended = sys::FileLock::try_to_take(file_of(id, ".alive"))) {
    remove(id);
    return false;
  }
  return !sys::path_exists(file_of(id, ".answer"));
}

Strings Ticket::waiting() const {
  Strings ids;
  for (const auto& file : sys::entries_of(folder_)) {
    if (file.extension() == ".call" && is_waiting(file.stem())) ids.push_back(file.stem());
  }
  std::ranges::sort(ids);
  return ids;
}

std::optional<LandResult> Ticket::wait(const Progress& progress) {
  while (true) {
    const Strings ids = waiting();
    const auto ahead =
        static_cast<std::size_t>(std::ranges::lower_bound(ids, own_.id) - ids.begin());
    if (ahead == 0) lead_ = sys::FileLock::try_to_take(folder_ / "leader");
    if (const auto text = sys::read_untrusted(file_of(own_.id, ".answer"))) {
      lead_.reset();
      LandResult result;
      record::read(parse_object(*text), result);
      return result;
    }
    if (lead_) return std::nullopt;
    progress("calls ahead of this one have ended", 0, std::max<std::size_t>(ahead, 1));
    sys::throw_if_interrupted();
    std::this_thread::sleep_for(50ms);
  }
}

std::vector<Ticket::Call> Ticket::batch() const {
  constexpr int most_pauses = 10;
  Strings ids = waiting();
  for (int pauses = 0; pauses < most_pauses; ++pauses) {
    std::this_thread::sleep_for(100ms);
    const Strings earlier = std::exchange(ids, waiting());
    if (ids.size() <= earlier.size()) break;
  }
  std::vector<Call> calls{own_};
  for (const auto& id : ids) {
    const Json stored = parse_object(sys::read_untrusted(file_of(id, ".call")).value_or(""));
    if (id == own_.id || text_of(stored, "version") != HANDOFF_VERSION) continue;
    Call call{id};
    record::read(member(stored, "submission"), call.submission);
    if (call.submission.terms == own_.submission.terms && !call.submission.entries.empty())
      calls.push_back(std::move(call));
  }
  return calls;
}

void Ticket::answer(const std::string& id, const LandResult& result) const {
  if (is_waiting(id)) sys::write_file(file_of(id, ".answer"), dump(record::write(result)));
}

}  // namespace handoff::land
