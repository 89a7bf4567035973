#include "sys/process.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "sys/memory_guard.hpp"
#include "sys/platform.hpp"
#include "sys/signals.hpp"
#include "sys/supervisor.hpp"

namespace handoff::sys {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int tick_milliseconds = 25;
constexpr std::chrono::milliseconds between_weighings(50);
constexpr std::size_t longest_line = std::size_t{64} << 20U;
constexpr std::size_t longest_reply = 4096;

/// A file, unlike a pipe, never blocks on a command that does not read its input.
Descriptor input_file(std::string_view content) {
  Descriptor file = unnamed_file();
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
  Output(Descriptor& source, std::size_t limit, std::function<void(std::string_view)> on_line)
      : source_(&source), limit_(limit), on_line_(std::move(on_line)) {}

  [[nodiscard]] pollfd request() const { return {source_->get(), POLLIN, 0}; }

  void read() {
    const std::size_t before = text_.size();
    if (!source_->read_some(text_)) source_->close();
    if (on_line_) lines_.feed(std::string_view(text_).substr(before), on_line_);
    if (text_.size() / 2 > limit_) keep_end(text_, limit_);
  }

  std::string finish() {
    if (on_line_ && !text_.empty() && !text_.ends_with('\n')) lines_.feed("\n", on_line_);
    keep_end(text_, limit_);
    return std::move(text_);
  }

 private:
  Descriptor* source_;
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

class Process::State {
 public:
  State(const Command& command, bool has_channel) {
    throw_if_interrupted();
    std::vector<Descriptor> streams;
    streams.push_back(input_file(command.input));
    for (Descriptor* ours : {&out_, &err_}) {
      Pipe pipe;
      *ours = std::move(pipe.reader);
      streams.push_back(std::move(pipe.writer));
    }
    if (has_channel) {
      std::array<int, 2> ends{};
      if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
        throw_errno("cannot make a channel");
      channel_ = not_inherited(ends[0]);
      streams.push_back(not_inherited(ends[1]));
    }
    supervisor_.emplace(command, streams);
  }

  void send(const std::string& request) {
    unsent_ = request + "\n";
    reply_.clear();
  }

  /// Until the command has ended or replied, and all that it printed has been read.
  Exit follow(const Watch& watch) {
    Output out(out_, watch.keep_bytes, watch.on_line);
    Output err(err_, watch.keep_bytes, nullptr);
    Exit exit;
    const auto started = Clock::now();
    while (true) {
      const bool replied = reply_.ends_with('\n') && exit.ending == Ending::exited;
      std::array<pollfd, 4> requests{
          out.request(), err.request(), {supervisor_->alive(), POLLIN, 0}, channel_request()};
      poll(requests.data(), requests.size(), replied ? 0 : tick_milliseconds);
      throw_if_interrupted();
      if (requests[0].revents != 0) out.read();
      if (requests[1].revents != 0) err.read();
      if (requests[3].revents != 0) exchange();
      const bool is_quiet = requests[0].revents == 0 && requests[1].revents == 0;
      if (requests[2].revents != 0) {
        if (!is_quiet || requests[3].revents != 0) continue;
        exit.code = reap();
        break;
      }
      if (replied && is_quiet) break;
      if (!replied && exit.ending == Ending::exited) exit.ending = enforce(watch, started);
    }
    // A scheduler signals every process of a job, and ours may be the last. The command did not
    // fail.
    if (exit.ending == Ending::exited && exit.code == 128 + SIGTERM) {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      throw_if_interrupted();
    }
    exit.out = out.finish();
    exit.err = err.finish() + std::exchange(killed_for_memory_, "");
    exit.reply = reply_.substr(0, reply_.find('\n'));
    return exit;
  }

  [[nodiscard]] bool is_running() const { return supervisor_.has_value(); }

 private:
  [[nodiscard]] pollfd channel_request() const {
    return {channel_.get(), static_cast<short>(unsent_.empty() ? POLLIN : POLLOUT), 0};
  }

  /// It never blocks: the command may not be reading.
  void exchange() {
    if (unsent_.empty()) {
      if (!channel_.read_some(reply_) || reply_.size() > longest_reply) channel_.close();
      return;
    }
    const ssize_t sent =
        ::send(channel_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) unsent_.clear();
    if (sent > 0) unsent_.erase(0, static_cast<std::size_t>(sent));
  }

  Ending enforce(const Watch& watch, Clock::time_point started) {
    Ending ending = Ending::exited;
    if (watch.timeout && Clock::now() - started > *watch.timeout) {
      ending = Ending::timed_out;
    } else if (watch.should_stop && watch.should_stop()) {
      ending = Ending::stopped;
    }
    if (ending != Ending::exited) supervisor_->kill_all();
    if (watch.limits_memory && Clock::now() - weighed_ > between_weighings) {
      weighed_ = Clock::now();
      if (std::string said = kill_runaway(supervisor_->pid()); !said.empty())
        killed_for_memory_ = std::move(said);
    }
    return ending;
  }

  int reap() {
    const int code = supervisor_->wait();
    supervisor_.reset();
    return code;
  }

  Descriptor out_;
  Descriptor err_;
  Descriptor channel_;
  std::string unsent_;
  std::string reply_;
  Clock::time_point weighed_ = Clock::now();
  std::string killed_for_memory_;
  std::optional<Supervisor> supervisor_;
};

Process::Process(const Command& command) : state_(std::make_unique<State>(command, true)) {}
Process::Process(Process&&) noexcept = default;
Process& Process::operator=(Process&&) noexcept = default;
Process::~Process() = default;

Exit Process::ask(const std::string& request, const Watch& watch) {
  state_->send(request);
  return state_->follow(watch);
}

bool Process::is_running() const { return state_->is_running(); }

Exit run(const Command& command, const Watch& watch) {
  return Process::State(command, false).follow(watch);
}

}  // namespace handoff::sys
