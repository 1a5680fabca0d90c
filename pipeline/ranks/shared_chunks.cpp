#include "pipeline/ranks/shared_chunks.h"

#include <future>

namespace nephos {
namespace {

enum class Wish { kNextChunk, kPut };

// The values of all layers come before any codes, which keeps them aligned for use in place.
Message pack(const Rect& chunk, std::span<const LayerPixels> layers) {
  Message message = Message::of(Wish::kPut, chunk, layers.size());
  for (const LayerPixels& layer : layers) message.put(layer.values.size(), layer.codes.size());
  for (const LayerPixels& layer : layers) message.put_span(layer.values);
  for (const LayerPixels& layer : layers) message.put_span(layer.codes);
  return message;
}

void unpack(Message message, const ChunkStream& into) {
  const auto chunk = message.take<Rect>();
  std::vector<LayerPixels> layers(message.take<size_t>());
  std::vector<size_t> values(layers.size()), codes(layers.size());
  for (size_t i = 0; i < layers.size(); ++i) message.take(values[i], codes[i]);
  for (size_t i = 0; i < layers.size(); ++i) layers[i].values = message.take_in_place<float>(values[i]);
  for (size_t i = 0; i < layers.size(); ++i) layers[i].codes = message.take_in_place<uint16_t>(codes[i]);
  into.put(chunk, layers);
}

}  // namespace

void share_chunks(const Team& team, const ChunkStream& chunks,
                  const std::function<void(const ChunkStream&)>& pass) {
  std::future<void> writing;  // one chunk is written while the next arrives
  const auto respond = [&](Message request) {
    if (request.take<Wish>() == Wish::kNextChunk) {
      const auto pace = request.take<double>();
      return Message::of(chunks.next(pace, request.take<size_t>()));
    }
    if (writing.valid()) writing.get();
    writing = std::async(std::launch::async, unpack, std::move(request), std::cref(chunks));
    return Message();
  };
  team.serve_requests(respond, [&](const Team::Request& request) {
    const ChunkStream remote{
        [&](double pace, size_t last_size) {
          return request(Message::of(Wish::kNextChunk, pace, last_size)).take<std::optional<Rect>>();
        },
        [&](const Rect& chunk, std::span<const LayerPixels> layers) { request(pack(chunk, layers)); }};
    pass(team.leads() ? chunks : remote);
  });
  if (writing.valid()) writing.get();
}

}  // namespace nephos
