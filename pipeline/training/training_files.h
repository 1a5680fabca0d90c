// The outputs of a job that makes a model. They are checked before the long work, and appear together.
#pragma once

#include <algorithm>
#include <array>
#include <list>

#include "geo/output/staged_file.h"
#include "pipeline/training/training_data.h"

namespace nephos {

class TrainingFiles {
 public:
  TrainingFiles(const TrainingJob& job, const TrainingData& data) : job_(job) {
    std::vector<std::string> inputs = data.scenes.files(), outputs;
    if (data.validation)
      inputs.insert(inputs.end(), data.validation->files().begin(), data.validation->files().end());
    inputs.push_back(job.legend);
    std::ranges::remove_copy(std::array{job.model_path, job.report_path, job.figures_path},
                             std::back_inserter(outputs), "");
    require_distinct(outputs, inputs);
    for (const std::string& output : outputs) files_.emplace_back(output);
  }

  template <class Report>
  void commit(const Model& model, const Report& report) const {
    auto file = files_.begin();
    file++->write(to_json(model));
    if (!job_.report_path.empty()) file++->write(to_html(report));
    if (!job_.figures_path.empty()) file->write(to_json(report));
    for (const StagedFile& each : files_) each.commit();
  }

 private:
  const TrainingJob& job_;
  std::list<StagedFile> files_;
};

}  // namespace nephos
