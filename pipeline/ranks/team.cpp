#include "pipeline/ranks/team.h"

#include "core/text.h"

namespace nephos {

std::vector<Message> Team::gather(Message own) const {
  std::vector<Message> to_each(size);
  to_each.front() = std::move(own);
  std::vector<Message> from_each = exchange(std::move(to_each));
  if (!leads()) from_each.clear();
  return from_each;
}

Message Team::broadcast(const Message& leaders) const {
  return exchange(std::vector<Message>(size, leads() ? leaders : Message())).front();
}

void Team::require_same(std::string_view contents, std::string_view what) const {
  if (size == 1) return;
  const size_t digest = std::hash<std::string_view>()(contents);
  if (broadcast(Message::of(digest)).take<size_t>() != digest)
    fail("The ranks do not all have the same ", what);
}

}  // namespace nephos
