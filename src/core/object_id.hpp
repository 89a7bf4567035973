#pragma once

#include <string>
#include <utility>

namespace handoff {

/// The id of a git object. It is empty where there is none.
class ObjectId {
 public:
  ObjectId() = default;
  explicit ObjectId(std::string digits) : digits_(std::move(digits)) {}

  [[nodiscard]] const std::string& str() const { return digits_; }
  [[nodiscard]] bool empty() const { return digits_.empty(); }
  [[nodiscard]] std::string abbreviated(std::size_t digits) const {
    return digits_.substr(0, digits);
  }
  /// Any id is a revision and an argument for git. The reverse takes a look-up.
  operator const std::string&() const { return digits_; }  // NOLINT(*-explicit-*)

 private:
  std::string digits_;
};

/// Ids of different kinds can be neither compared nor assigned.
template <typename Kind>
class TypedId : public ObjectId {
 public:
  using ObjectId::ObjectId;

  friend bool operator==(const TypedId& one, const TypedId& other) {
    return one.str() == other.str();
  }
  friend auto operator<=>(const TypedId& one, const TypedId& other) {
    return one.str() <=> other.str();
  }
};

using TreeId = TypedId<struct TreeKind>;
using CommitId = TypedId<struct CommitKind>;

}  // namespace handoff
