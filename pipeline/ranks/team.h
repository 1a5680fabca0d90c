// The processes that run one command. Rank 0 leads: it hands out the work, writes the files and keeps the
// log. All ranks make the same calls in the same order.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/ranks/launch.h"
#include "pipeline/ranks/message.h"

namespace nephos {

// This class itself is a team of one process.
class Team {
 public:
  // Sends a request to the leader and waits for the reply. Any thread may.
  using Request = std::function<Message(Message)>;
  using Report = std::function<void(const std::string& cause)>;

  // The ranks that an MPI launcher started, each with its share of the cores, or else this process alone.
  // Ends the process if it is one of several copies that cannot work together.
  static std::unique_ptr<Team> join();
  virtual ~Team() = default;

  int rank = 0, size = 1;
  Place on_host;
  bool leads() const { return rank == 0; }

  // Runs a whole command. If it throws on one of several ranks, the leader reports the cause and all end.
  // Otherwise only the leader returns, and the team is of no more use.
  virtual void run(const std::function<void()>& command, const Report& /*report*/) { command(); }
  // Runs `work` on the leader, with the cores of the other ranks on its host, which skip it.
  virtual void on_leader(const std::function<void()>& work) const { work(); }

  // Runs `work` on every rank, while the leader answers requests with `respond` on several threads at once.
  virtual void serve_requests(const Request& respond, const std::function<void(const Request&)>& work) const {
    work(respond);
  }
  // Sends a message to each rank, and returns the one from each.
  virtual std::vector<Message> exchange(std::vector<Message> to_each) const { return to_each; }
  // Only the leader gets any.
  std::vector<Message> gather(Message own) const;
  Message broadcast(const Message& leaders) const;
  // Fails unless all ranks have the same contents, which the error calls `what`.
  void require_same(std::string_view contents, std::string_view what) const;
};

}  // namespace nephos
