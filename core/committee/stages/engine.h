// Runs the stages from features to the outputs, in pieces that fit a given memory.

class CommitteeEngine : public Classifier, public Extractor {
 public:
  CommitteeEngine(const Model& model, const Rejection& rejection, size_t memory, Device device)
      : device_(device),
        committee_(*model.committee()),
        rejection_(rejection),
        memory_(memory),
        tables_(device_),
        pyramid_(device_, committee_.spectrum, scales_of(committee_.members)) {
    for (const Member& member : committee_.members) networks_.push_back(tables_.network(member));
    std::vector<float> log_priors;
    for (const float prior : committee_.priors) {
      float lanes[kLanes];
      store(binary_log(all(prior)), lanes);
      log_priors.push_back(lanes[0]);
    }
    log_priors_ = tables_.keep(log_priors);
    std::vector<uint16_t> codes;
    for (const MapClass& each : model.classes) codes.push_back(each.code);
    codes.insert(codes.end(), {rejection.code, uint16_t(model.nodata_code())});
    codes_ = tables_.keep(codes);
  }

  void classify(const Block& block, const Rect& rect, const Classification& out) override {
    const size_t area = rect.area();
    pyramid_.load(block);
    Results results{{device_.output(out.labels, area, label_memory_),
                     device_.output(out.confidence, area, confidence_memory_),
                     device_.output(out.probabilities, area * classes(), value_memory_)},
                    rect,
                    {},
                    codes_,
                    committee_.smoothing > 0 ? committee_.smoothed_sharpness : committee_.sharpness,
                    float(rejection_.min_confidence),
                    rejection_.novel ? 1 : INFINITY};
    device_.timed([&] {
      for (const Rect& piece : pieces_of(rect, [this](const Rect& part) { return fits(part); })) {
        results.piece = piece;
        classify_piece(results);
      }
    });
    device_.fetch(out.labels, results.out.labels, area);
    device_.fetch(out.confidence, results.out.confidence, area);
    device_.fetch(out.probabilities, results.out.probabilities, area * classes());
  }

  // The features of a committee are its networks' coordinates.
  void extract(const Block& block, const Grid& grid, float* features) override {
    const size_t count = grid.size() * committee_.coordinates();
    float* const out = device_.output(features, count, value_memory_);
    pyramid_.load(block);
    const auto is_small = [&](const Rect& samples) { return fits(grid.part(samples).extent()); };
    for (const Rect& samples : pieces_of({0, 0, grid.cols, grid.rows}, is_small))
      extract_piece(grid, samples, out);
    device_.fetch(features, out, count);
  }

 private:
  int classes() const { return int(committee_.priors.size()); }
  int level(size_t member) const { return committee_.members[member].scale.level; }
  // The cells whose pixels vote for those of a piece.
  Rect voters(const Rect& piece) const {
    return grown(covering(piece, kCellLevel), committee_.smoothing > 0 ? 2 * committee_.smoothing + 1 : 0);
  }

  bool fits(const Rect& piece) const {
    const size_t fitted = committee_.smoothing > 0 ? 2 * (kFitPlanes * classes() + kGuidePlanes) : 0;
    const Rect cells = grown(voters(piece), 1);
    return pyramid_.bytes(cells) +
               cells.area() * sizeof(float) * (3 * classes() + 2 * kCellPixels + fitted) <=
           memory_;
  }

  void classify_piece(const Results& results) {
    const bool calibrated = results.out.confidence || results.out.probabilities || rejection_.active();
    const Rect own = covering(results.piece, kCellLevel), cells = voters(results.piece);
    pyramid_.build(grown(cells, 1), calibrated);
    Voting voting{{},
                  pyramid_.components,
                  cells_in(vote_memory_, grown(cells, 1), classes() + 2),
                  cells_in(scratch_memory_, cells, classes()),
                  cells_in(decided_memory_, cells, kCellPixels),
                  cells_in(novelty_memory_, cells, calibrated ? kCellPixels : 0),
                  pyramid_.lost};
    device_.run<start_votes>(voting.votes.rect, 1, log_priors_, voting.votes);
    for (size_t m = 0; m < networks_.size(); ++m) {
      NetworkView network = networks_[m];
      if (!calibrated) network.inverse_familiar = 0;
      level(m) == 0 ? void(voting.network = network) : add_network(m, network, voting.votes);
    }
    device_.run<find_shares>(voting.votes.rect, 1, pyramid_.levels[kCellLevel], voting.votes);
    const Cells fitted = committee_.smoothing > 0 ? fit(voting, grown(own, 1)) : Cells{};
    device_.run<write_results>(own, 1, voting, fitted, results);
  }

  void add_network(size_t member, const NetworkView& network, const Cells& votes) {
    const int blur = committee_.members[member].scale.blur;
    const Rect needed = Pyramid::around(votes.rect, level(member)), rect = grown(needed, blur);
    const Cells posteriors = cells_in(posterior_memory_, rect, classes() + 2);
    device_.run<find_posteriors>(rect, 1, network, pyramid_.features(member, rect),
                                 pyramid_.levels[level(member)], posteriors);
    device_.run<add_votes>(
        votes.rect, 1, network.weight, level(member) - kCellLevel,
        window_sums(device_, posteriors, blur, needed, window_memory_[0], posterior_memory_), votes);
  }

  // The sums of the fits around each cell of `rect`.
  Cells fit(const Voting& voting, const Rect& rect) {
    const int radius = committee_.smoothing;
    auto& [first, second] = window_memory_;
    const Cells sums = cells_in(first, voting.scratch.rect, kFitPlanes * classes() + kGuidePlanes);
    device_.run<sum_for_fits>(sums.rect, 1, voting, sums);
    const Cells windows = window_sums(device_, sums, radius, grown(rect, radius), second, first);
    const Cells solved = cells_in(second, windows.rect, kFitPlanes * classes());
    device_.run<solve_fits>(solved.rect, 1, edge_variance(radius), windows, voting.votes, solved);
    return window_sums(device_, solved, radius, rect, first, second);
  }

  void extract_piece(const Grid& grid, const Rect& samples, float* out) {
    const Rect cells = grown(covering(grid.part(samples).extent(), kCellLevel), 1);
    pyramid_.build(cells);
    for (size_t m = 0; m < networks_.size(); ++m) {
      Coordinates job{networks_[m], level(m), pyramid_.components, {}, grid, samples.right(), out};
      if (job.level > 0) {
        const Rect rect = Pyramid::around(cells, job.level);
        job.cells = cells_in(posterior_memory_, rect, job.network.dimensions + 1);
        device_.run<find_coordinates>(rect, 1, job.network, pyramid_.features(m, rect),
                                      pyramid_.levels[job.level], job.cells);
      }
      device_.run<write_coordinates>(samples, job.network.dimensions, job);
      out += job.network.dimensions * grid.size();
    }
  }

  Device device_;
  Committee committee_;
  Rejection rejection_;
  size_t memory_;
  Tables tables_;
  Pyramid pyramid_;
  std::vector<NetworkView> networks_;
  const float* log_priors_;
  const uint16_t* codes_;
  Memory label_memory_, confidence_memory_, value_memory_;
  Memory vote_memory_, posterior_memory_, scratch_memory_, decided_memory_, novelty_memory_,
      window_memory_[2];
};
