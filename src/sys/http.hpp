#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace handoff::sys {

/// Names are in lower case.
using Headers = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "POST";
  std::string url;
  Headers headers;
  std::string body;
};

struct HttpResponse {
  int status = 0;  ///< 0 if no answer came
  Headers headers;
  std::string failure;        ///< why the transfer did not start, or did not finish
  bool is_untrusted = false;  ///< the server's certificate could not be verified
};

/// Sends a request and hands over the body as it arrives. Redirects are not followed, so that
/// credentials go only where they were meant to.
HttpResponse send(const HttpRequest& request,
                  const std::function<void(const HttpResponse&, std::string_view)>& on_body,
                  const std::function<bool()>& should_stop);

}  // namespace handoff::sys
