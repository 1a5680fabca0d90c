#include "core/majority.h"

#include <vector>

#include "core/parallel.h"

namespace nephos {

void majority_filter(const uint16_t* labels, const Rect& labelled, int radius, uint16_t nodata,
                     const Rect& rect, uint16_t* out) {
  const std::vector<Rect> strips = rect.tiles(rect.cols, 16);
  parallel_for(strips.size(), [&](size_t strip) {
    std::vector<int> votes(UINT16_MAX + 1);
    const auto for_each_label = [&](const Rect& area, auto visit) {
      const Rect part = area.cropped(labelled);
      for (int x = part.x; x < part.right(); ++x) {
        for (int y = part.y; y < part.bottom(); ++y) visit(labels[labelled.index(x, y)]);
      }
    };
    for (int y = strips[strip].y; y < strips[strip].bottom(); ++y) {
      Rect window = Rect{rect.x, y, 1, 1}.padded({radius, radius});
      for_each_label(window, [&](uint16_t label) { ++votes[label]; });
      for (int x = rect.x; x < rect.right(); ++x, ++window.x) {
        const uint16_t own = labels[labelled.index(x, y)];
        uint16_t winner = own;
        if (own != nodata && 2 * size_t(votes[own]) < window.area()) {
          for_each_label(window, [&](uint16_t label) {
            const bool better = votes[label] > votes[winner] ||
                                (votes[label] == votes[winner] && winner != own && label < winner);
            if (better && label != nodata) winner = label;
          });
        }
        out[rect.index(x, y)] = winner;
        for_each_label({window.x, window.y, 1, window.rows}, [&](uint16_t label) { --votes[label]; });
        for_each_label({window.right(), window.y, 1, window.rows}, [&](uint16_t label) { ++votes[label]; });
      }
      for_each_label(window, [&](uint16_t label) { --votes[label]; });
    }
  });
}

}  // namespace nephos
