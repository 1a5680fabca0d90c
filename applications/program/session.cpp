#include "applications/program/session.h"

#include <filesystem>
#include <iostream>

#include "applications/command_line.h"
#include "applications/program/console.h"
#include "applications/program/services.h"
#include "geo/gdal_support.h"
#include "geo/posix.h"
#include "pipeline/training/training_cache.h"

namespace nephos {
namespace {

struct KeptScene {
  std::vector<std::string> names;
  std::shared_ptr<Source> source;
  std::string state;
  TrainingCache training;
};

class SessionInvocation : public ConsoleInvocation {
 public:
  SessionInvocation(const Application& application, Arguments arguments, Team& team, KeptScene& kept)
      : ConsoleInvocation(application, std::move(arguments), team), kept_(kept) {}

  TrainingCache* training_cache() override { return has_one_scene() ? &kept_.training : nullptr; }

  void watch(const std::string& description, const std::function<void(const Progress&)>& work) override {
    ConsoleInvocation::watch(description, [&](const Progress& show) {
      const Progress progress = [&](double fraction) {
        if (posix::input_is_waiting()) fail("Cancelled");
        show(fraction);
      };
      progress(0);
      work(progress);
    });
  }

 private:
  bool has_one_scene() const {
    return list("in").size() + list("il").size() == 1 && !given("valid.il") && !given("mask");
  }

  // All that decides which values the kept scene gives. A model may have reordered its bands.
  std::string state() const {
    std::string all = text(word("nodata"), " ", flag("keepfill"));
    for (const BandInfo& band : kept_.source->bands) all += text(" ", band.name);
    std::error_code ignored;  // such as for a name that only GDAL understands
    for (const std::string& file : kept_.source->files)
      all += text(" ", std::filesystem::last_write_time(file, ignored).time_since_epoch().count());
    return all;
  }

  std::shared_ptr<Source> open_scene(const std::vector<std::string>& files) override {
    if (!has_one_scene()) return ConsoleInvocation::open_scene(files);
    if (!std::exchange(checked_, true) && (kept_.names != files || kept_.state != state())) {
      kept_ = {};
      kept_.source = ConsoleInvocation::open_scene(files);
      kept_.names = files, kept_.state = state();
    }
    return kept_.source;
  }

  KeptScene& kept_;
  bool checked_ = false;
};

}  // namespace

void serve_session() {
  const std::unique_ptr<Team> team = start_process();
  std::setvbuf(stdin, nullptr, _IONBF, 0);  // or a waiting request could hide in the buffer
  CacheLimit::never_below(size_t(CPLGetUsablePhysicalRAM()) / 8);
  KeptScene kept;
  serve([&](const std::vector<std::string>& words) {
    if (words.empty()) return;
    const Application& application = application_named(words.front());
    const Team::Report fatal = logger("FATAL", application);
    try {
      Arguments arguments = split_arguments(application, std::span(words).subspan(1));
      check(application, arguments);
      SessionInvocation(application, arguments, *team, kept).run(fatal);
    } catch (const std::exception& error) {
      fatal(error.what());
    }
  });
}

}  // namespace nephos
