// The processes that run one command: those of an MPI launcher, or this one alone. Rank 0 leads: it hands out
// the work, writes the files and keeps the log. All ranks make the same calls in the same order.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/mpi/launch.h"
#include "pipeline/mpi/message.h"

namespace nephos::team {

using Report = std::function<void(const std::string& cause)>;

// Starts MPI only under a launcher, and gives each rank its share of the cores. Ends the process if the
// launcher is of another MPI.
void start();
// Until finish(), a rank that fails has its cause passed to the leader's callback, and all ranks end.
void report_failures_to(Report to);
[[noreturn]] void abort(const std::string& cause);
// Only the leader returns.
void finish();

int size();
int rank();
inline bool leads() { return rank() == 0; }
Place place_on_host();

// While `work` runs, this rank is a team of one.
void alone(const std::function<void()>& work);
// The same for the leader only, with the cores of the others, who skip it.
void leader_alone(const std::function<void()>& work);

// Sends a message to each rank, and returns the one from each.
std::vector<Message> exchange(std::vector<Message> to_each);
// Only the leader gets any.
std::vector<Message> gather(Message own);
Message broadcast(const Message& leaders);
// Fails unless all ranks have the same contents, which the message calls `what`.
void require_same(std::string_view contents, std::string_view what);

// Sends a question to the leader's `answer` and waits for the reply. Any thread may.
using Ask = std::function<Message(Message question)>;
// Runs `work` on every rank. Calls of `answer` come on several threads at once.
void consult(const Ask& answer, const std::function<void(const Ask& ask)>& work);

}  // namespace nephos::team
