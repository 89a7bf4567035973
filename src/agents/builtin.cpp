#include "agents/builtin.hpp"

#include "agents/gateway.hpp"
#include "agents/tools.hpp"
#include "sys/json.hpp"

namespace handoff::agents {
namespace {

constexpr int nudges_in_a_row = 3;

class Conversation {
 public:
  void add(const Json& message) {
    messages_.push_back(message);
    log_ += dump(message) + "\n";
  }

  void say(const char* role, const std::string& content) {
    add({{"role", role}, {"content", content}});
  }

  /// Makes room, by cutting long tool output or else the older half of the work. The system prompt
  /// and the task always stay. False if there is nothing left to cut.
  bool shrink() {
    constexpr std::size_t fixed = 2;
    constexpr std::size_t kept_output = 400;
    bool cut = false;
    for (auto& message : messages_) {
      const std::string content = text_of(message, "content");
      if (text_of(message, "role") != "tool" || content.size() <= 2 * kept_output) continue;
      message["content"] = tail(content, kept_output);
      cut = true;
    }
    if (cut || messages_.size() <= fixed) return cut;
    // Up to a message of the model's, so that no tool result loses its call.
    std::size_t end = fixed + (messages_.size() - fixed + 1) / 2;
    while (end < messages_.size() && text_of(messages_[end], "role") != "assistant") ++end;
    messages_.erase(messages_.begin() + fixed,
                    messages_.begin() + static_cast<std::ptrdiff_t>(end));
    return true;
  }

  [[nodiscard]] const Json& messages() const { return messages_; }
  [[nodiscard]] const std::string& log() const { return log_; }

 private:
  Json messages_ = Json::array();
  std::string log_;
};

struct ToolCall {
  std::string id;
  std::string name;
  Json arguments;  ///< null if they are malformed
};

/// Also rewrites the calls in `message` to be well formed: servers refuse a history that is not.
std::vector<ToolCall> take_tool_calls(Json& message, int& numbered) {
  std::vector<ToolCall> calls;
  Json repaired = Json::array();
  for (const auto& raw : member(message, "tool_calls")) {
    const Json& function = member(raw, "function");
    const Json& arguments = member(function, "arguments");
    ToolCall call{text_of(raw, "id"), text_of(function, "name"),
                  arguments.is_object() ? arguments : parse_object(text_of(function, "arguments"))};
    if (call.id.empty()) call.id = "call_" + std::to_string(++numbered);
    if (call.name.empty()) call.name = "unnamed";
    Json kept = raw.is_object() ? raw : Json::object();
    kept.update({{"id", call.id},
                 {"type", "function"},
                 {"function",
                  {{"name", call.name},
                   {"arguments", call.arguments.is_null() ? "{}" : dump(call.arguments)}}}});
    repaired.push_back(std::move(kept));
    calls.push_back(std::move(call));
  }
  // Reasoning fields stay, since some servers need them back. Nulls go, since some refuse them.
  Json whole{{"role", "assistant"}, {"content", text_of(message, "content")}};
  for (const char* key : {"reasoning", "reasoning_content", "reasoning_details"}) {
    if (!member(message, key).is_null()) whole[key] = message[key];
  }
  if (!calls.empty()) whole["tool_calls"] = repaired;
  message = std::move(whole);
  return calls;
}

/// Empty, cut off by the server's length limit, or a tool call written as prose.
bool is_no_reply(const std::string& text, const Json& choice) {
  return trim(text).empty() || text_of(choice, "finish_reason") == "length" ||
         contains(text, "<tool_call>") || contains(text, "<function=");
}

}  // namespace

Reply BuiltinAgent::work(const Turn& turn) const {
  Gateway gateway(endpoint_, turn);
  Conversation conversation;
  conversation.say("system", system_prompt_);
  conversation.say("user", turn.prompt);
  Reply reply{.stop_reason = stop::crashed};
  int numbered = 0;
  for (int nudges = 0; nudges <= nudges_in_a_row && !gateway.closed();) {
    const ModelResponse response = gateway.call(
        {.path = "chat/completions",
         .body = dump({{"messages", conversation.messages()}, {"tools", tool_definitions()}})});
    if (response.trouble == Trouble::context) {
      if (!conversation.shrink()) break;
      continue;
    }
    if (response.trouble) {
      ++nudges;
      continue;
    }
    const Json choice = parse_object(response.body).at("choices").front();
    Json message = member(choice, "message");
    const std::vector<ToolCall> calls = take_tool_calls(message, numbered);
    conversation.add(message);
    reply.text = text_of(message, "content");
    for (const auto& call : calls) {
      conversation.add({{"role", "tool"},
                        {"tool_call_id", call.id},
                        {"content", use_tool(turn, call.name, call.arguments,
                                             [&] { return gateway.closed(); })}});
    }
    if (!calls.empty()) {
      nudges = 0;
    } else if (is_no_reply(reply.text, choice)) {
      ++nudges;
      conversation.say("user", nudge_);
    } else {
      reply.stop_reason = stop::finished;
      break;
    }
  }
  reply.log = conversation.log();
  gateway.conclude(reply, true);
  return reply;
}

}  // namespace handoff::agents
