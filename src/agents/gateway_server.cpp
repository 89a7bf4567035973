#include "agents/gateway_server.hpp"

#include <httplib.h>

#include <condition_variable>
#include <deque>
#include <random>
#include <thread>

#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/relay.hpp"

namespace handoff::agents {
namespace {

constexpr std::size_t request_limit = std::size_t{64} << 20U;

/// A call on a thread of its own, because the server must know the status before any of the body.
class RunningCall {
 public:
  RunningCall(Gateway& gateway, ModelRequest request)
      : thread_([this, &gateway, sent = std::move(request)] { run(gateway, sent); }) {}

  /// Waits. Nothing means that the call is over, and `response` is set.
  std::optional<std::string> next_event() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return over_ || !events_.empty(); });
    if (events_.empty()) return std::nullopt;
    std::string event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

  [[nodiscard]] const ModelResponse& response() const { return response_; }

 private:
  void run(Gateway& gateway, const ModelRequest& request) {
    try {
      response_ = gateway.call(request, [&](std::string event) {
        const std::scoped_lock lock(mutex_);
        events_.push_back(std::move(event));
        changed_.notify_one();
      });
    } catch (const std::exception& error) {
      gateway.fail(error.what());
      response_ = {500, "{}", Trouble::fatal};
    }
    const std::scoped_lock lock(mutex_);
    over_ = true;
    changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> events_;
  bool over_ = false;
  ModelResponse response_;
  std::jthread thread_;
};

void serve(Gateway& gateway, const std::string& prefix, const httplib::Request& in,
           httplib::Response& out) {
  if (!in.target.starts_with(prefix + "/")) {
    out.status = 404;
    return;
  }
  ModelRequest request{
      .method = in.method, .path = in.target.substr(prefix.size() + 1), .body = in.body};
  while (request.path.starts_with("v1/")) request.path.erase(0, 3);
  for (const auto& [name, value] : in.headers) request.headers[lower_case(name)] = value;

  const auto call = std::make_shared<RunningCall>(gateway, std::move(request));
  const auto first = call->next_event();
  if (!first) {
    out.status = call->response().status;
    out.set_content(call->response().body, "application/json");
    return;
  }
  out.set_chunked_content_provider("text/event-stream",
                                   [call, first](std::size_t, httplib::DataSink& sink) {
                                     for (auto event = first; event; event = call->next_event()) {
                                       if (!sink.write(event->data(), event->size())) return false;
                                     }
                                     // A stream that broke on our side breaks on the agent's too,
                                     // so that it knows to ask again.
                                     if (call->response().trouble == Trouble::transient)
                                       return false;
                                     sink.done();
                                     return true;
                                   });
}

}  // namespace

struct GatewayServer::Http {
  httplib::Server server;
  std::atomic<bool> ended = false;
  std::jthread thread;
};

GatewayServer::GatewayServer(Gateway& gateway)
    : gateway_(&gateway), http_(std::make_unique<Http>()) {
  std::random_device random;
  prefix_ = "/" + sys::short_hash(std::to_string(random()) + ":" + std::to_string(random()));
  const auto handler = [this](const httplib::Request& in, httplib::Response& out) {
    serve(*gateway_, prefix_, in, out);
  };
  httplib::Server& server = http_->server;
  server.Get(".*", handler).Post(".*", handler);
  server.set_payload_max_length(request_limit)
      .set_keep_alive_max_count(1)
      .set_write_timeout(std::chrono::minutes(5));
  server.set_address_family(AF_UNIX);

  const auto bind = [&](const std::string& name) { return server.bind_to_port(name, 1); };
  if (!sys::with_short_name(socket(), bind)) {
    throw EnvironmentError("the model gateway cannot listen on " + socket().string());
  }
  http_->thread = std::jthread([http = http_.get()] {
    http->server.listen_after_bind();
    http->ended = true;
  });
  // stop() does nothing to a server that has not yet started.
  while (!server.is_running() && !http_->ended) std::this_thread::yield();
}

GatewayServer::~GatewayServer() {
  gateway_->hang_up();
  http_->server.stop();
}

}  // namespace handoff::agents
