#include "sys/process.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "sys/signals.hpp"
#include "sys/warden.hpp"

namespace handoff::sys {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int tick_milliseconds = 25;
constexpr std::size_t longest_line = std::size_t{64} << 20U;

/// A file, unlike a pipe, never blocks on a command that does not read its input.
Descriptor input_file(std::string_view content) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (!file || !file.write_all(content) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw_errno("cannot prepare a command's input");
  }
  return file;
}

void keep_end(std::string& text, std::size_t limit) {
  if (text.size() > limit) text.erase(0, text.size() - limit);
}

class Output {
 public:
  Output(Descriptor source, std::size_t limit, std::function<void(std::string_view)> on_line)
      : source_(std::move(source)), limit_(limit), on_line_(std::move(on_line)) {}

  [[nodiscard]] pollfd request() const { return {source_.get(), POLLIN, 0}; }

  void read() {
    const std::size_t before = text_.size();
    if (!source_.read_some(text_)) source_.close();
    if (on_line_) lines_.feed(std::string_view(text_).substr(before), on_line_);
    if (text_.size() / 2 > limit_) keep_end(text_, limit_);
  }

  std::string finish() {
    if (on_line_ && !text_.empty() && !text_.ends_with('\n')) lines_.feed("\n", on_line_);
    keep_end(text_, limit_);
    return std::move(text_);
  }

 private:
  Descriptor source_;
  std::size_t limit_;
  std::function<void(std::string_view)> on_line_;
  LineBuffer lines_;
  std::string text_;
};

}  // namespace

void LineBuffer::feed(std::string_view bytes,
                      const std::function<void(std::string_view)>& on_line) {
  for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    partial_ += bytes.substr(0, end);
    on_line(partial_);
    partial_.clear();
    bytes.remove_prefix(end + 1);
  }
  if (partial_.size() < longest_line) partial_ += bytes;
}

Exit run(const Command& command, const Watch& watch) {
  throw_if_interrupted();
  Pipe out_pipe;
  Pipe err_pipe;
  Warden warden(command, input_file(command.input), std::move(out_pipe.writer),
                std::move(err_pipe.writer));
  Output out(std::move(out_pipe.reader), watch.keep_bytes, watch.on_line);
  Output err(std::move(err_pipe.reader), watch.keep_bytes, nullptr);

  Exit exit;
  const auto started = Clock::now();
  while (true) {
    std::array<pollfd, 3> requests{out.request(), err.request(), {warden.alive(), POLLIN, 0}};
    poll(requests.data(), requests.size(), tick_milliseconds);
    throw_if_interrupted();
    if (requests[0].revents != 0) out.read();
    if (requests[1].revents != 0) err.read();
    if (requests[2].revents != 0) {
      if (requests[0].revents == 0 && requests[1].revents == 0) break;
    } else if (exit.ending == Ending::exited) {
      if (watch.timeout && Clock::now() - started > *watch.timeout) {
        exit.ending = Ending::timed_out;
      } else if (watch.should_stop && watch.should_stop()) {
        exit.ending = Ending::stopped;
      }
      if (exit.ending != Ending::exited) warden.kill_all();
    }
  }
  exit.code = warden.wait();
  // A scheduler signals every process of a job, and ours may be the last. The command did not fail.
  if (exit.ending == Ending::exited && exit.code == 128 + SIGTERM) {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    throw_if_interrupted();
  }
  exit.out = out.finish();
  exit.err = err.finish();
  return exit;
}

}  // namespace handoff::sys
