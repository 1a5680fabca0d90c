#include <unistd.h>

#include <iostream>

#include "applications/application.h"
#include "core/text.h"

namespace nephos {
namespace {

// Something for OTB's watchers to observe.
class Task : public itk::ProcessObject {
 public:
  using Self = Task;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
};

}  // namespace

void Application::watch(const std::string& description,
                        const std::function<void(const std::function<void(double)>&)>& work) {
  const Task::Pointer task = Task::New();
  kept_.emplace_back(task);
  AddProcess(task, description);
  // Through a pipe OTB's watcher prints only its last line. With -progress 0 there is no watcher.
  const bool piped = task->HasObserver(itk::ProgressEvent()) && !isatty(STDOUT_FILENO);
  int printed = -1;
  const auto report = [&](double fraction) {
    if (task->GetAbortGenerateData()) fail("Cancelled");
    const int percent = int(100 * fraction), stars = percent / 2;
    if (percent == 100) return;  // not before the files are in place
    task->UpdateProgress(float(fraction));
    if (!piped || std::exchange(printed, percent) == percent) return;
    std::cout << description << ": " << percent << "% [" << std::string(stars, '*')
              << std::string(50 - stars, ' ') << "]" << std::endl;
  };
  task->InvokeEvent(itk::StartEvent());
  try {
    report(0);
    work(report);
  } catch (...) {
    if (task->HasObserver(itk::ProgressEvent()) && !piped)
      std::cout << '\n';  // the error gets a line of its own
    throw;
  }
  task->UpdateProgress(1);
  task->InvokeEvent(itk::EndEvent());
}

}  // namespace nephos
