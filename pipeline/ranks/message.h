// Bytes on their way to another rank, which runs the same build.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace nephos {

// Values are taken out in the order in which they were put in. A value is plain data, a vector of values, or
// an object whose members(visit) lists its own.
class Message {
 public:
  template <class... Values>
  static Message of(const Values&... values) {
    Message message;
    message.put(values...);
    return message;
  }

  template <class... Values>
  void put(const Values&... values) {
    (put_one(values), ...);
  }
  template <class... Values>
  void take(Values&... values) {
    (take_one(values), ...);
  }
  template <class Value>
  Value take() {
    Value value{};
    take_one(value);
    return value;
  }

  // Without their number, which the other side must know.
  template <class T>
  void put_span(std::span<T> values) {
    const size_t end = bytes.size();
    bytes.resize(end + values.size_bytes());
    if (!values.empty()) std::memcpy(&bytes[end], values.data(), values.size_bytes());
  }
  template <class T>
  void take_span(std::span<T> values) {
    if (!values.empty())
      std::memcpy(values.data(), take_in_place<std::byte>(values.size_bytes()).data(), values.size_bytes());
  }
  // Without a copy, so they must lie aligned in the message.
  template <class T>
  std::span<T> take_in_place(size_t count) {
    return {reinterpret_cast<T*>(bytes.data() + std::exchange(taken_, taken_ + count * sizeof(T))), count};
  }

  std::vector<std::byte> bytes;

 private:
  template <class Value>
  void put_one(const Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      put_span(std::span(&value, 1));
    } else if constexpr (requires { value.data(); }) {
      put_one(value.size());
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>)
        return put_span(std::span(value));
      for (const auto& each : value) put_one(each);
    } else {
      const_cast<Value&>(value).members([this](const auto&... members) { this->put(members...); });
    }
  }

  template <class Value>
  void take_one(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      take_span(std::span(&value, 1));
    } else if constexpr (requires { value.data(); }) {
      value.resize(take<size_t>());
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        take_span(std::span(value));
      } else {
        for (auto& each : value) take_one(each);
      }
    } else {
      value.members([this](auto&... members) { this->take(members...); });
    }
  }

  size_t taken_ = 0;
};

}  // namespace nephos
