// The team on Open MPI. No other file calls MPI.
#include <mpi.h>
#include <omp.h>

#include <array>
#include <chrono>
#include <climits>
#include <cstdio>
#include <iostream>
#include <mutex>
#include <thread>
#include <utility>

#include "core/text.h"
#include "pipeline/ranks/team.h"

namespace nephos {
namespace {

using namespace std::chrono_literals;

enum Tag { kAnnouncement, kRequest, kReply, kFailure, kExchange };

// Polls with ever longer sleeps, since MPI's own waits spin and would take a core from a thread that
// computes.
template <class Ready>
void wait_until(Ready ready) {
  for (auto pause = 10us; !ready(); pause = std::min(2 * pause, 1000us)) std::this_thread::sleep_for(pause);
}

void wait_for(MPI_Request& request) {
  wait_until([&] {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

bool probe(int from, Tag tag, MPI_Status& status) {
  int found = 0;
  MPI_Iprobe(from, tag, MPI_COMM_WORLD, &found, &status);
  return found != 0;
}

int length_of(const Message& message) {
  if (message.bytes.size() > INT_MAX) fail("A piece is too large to pass between ranks: try a smaller -ram");
  return int(message.bytes.size());
}

void send(const Message& message, int to, Tag tag) {
  MPI_Send(message.bytes.data(), length_of(message), MPI_BYTE, to, tag, MPI_COMM_WORLD);
}

Message receive(int from, Tag tag) {
  MPI_Status status;
  wait_until([&] { return probe(from, tag, status); });
  int length = 0;
  MPI_Get_count(&status, MPI_BYTE, &length);
  Message message;
  message.bytes.resize(length);
  MPI_Recv(message.bytes.data(), length, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return message;
}

// Tells the leader that a request follows, or that this rank has no more. It returns when the leader is
// listening, so that a large request moves while both sides drive it.
void announce(int has_request) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Issend(&has_request, 1, MPI_INT, 0, kAnnouncement, MPI_COMM_WORLD, &request);
  wait_for(request);
}  // NOLINT(*MPI-Checker): it does not know MPI_Test

void barrier() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  wait_for(request);
}

class MpiTeam : public Team {
 public:
  explicit MpiTeam(const Launch& launch) {
    setenv("OMPI_MCA_orte_execute_quiet", "1", 0);  // no banner under the cause of a failure
    if (launch.on_one_host) {                       // looking for networks takes half of the start-up
      setenv("OMPI_MCA_pml", "ob1", 0);
      setenv("OMPI_MCA_btl", "self,vader", 0);
    }
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != launch.copies || threading < MPI_THREAD_MULTIPLE) launch.refuse(kRemedy);
    share_host();
    if (leads()) return;
    std::cout.rdbuf(nullptr);
    std::cerr.rdbuf(nullptr);
  }

  static constexpr const char* kRemedy =
      "Use the mpirun of the Open MPI that Nephos was built with, or srun --mpi=pmix";

  void run(const std::function<void()>& command, const Report& report) override {
    report_ = report;
    {
      const std::jthread watcher([this](const std::stop_token& stop) {
        for (MPI_Status status; leads() && !stop.stop_requested(); std::this_thread::sleep_for(10ms)) {
          if (probe(MPI_ANY_SOURCE, kFailure, status))
            abort(receive(status.MPI_SOURCE, kFailure).take<std::string>());
        }
      });
      abort_on_failure(command);
      barrier();
    }
    MPI_Finalize();
    if (!leads()) std::_Exit(0);
  }

  void on_leader(const std::function<void()>& work) const override {
    if (!leads()) return;
    const int own_threads = omp_get_max_threads();
    omp_set_num_threads(host_threads_);
    work();
    omp_set_num_threads(own_threads);
  }

  void serve_requests(const Request& respond,
                      const std::function<void(const Request&)>& work) const override {
    if (leads()) {
      const std::jthread server([&] { abort_on_failure([&] { serve(respond); }); });
      abort_on_failure([&] { work(respond); });
    } else {
      std::mutex one_at_a_time;
      work([&](const Message& request) {
        const std::scoped_lock lock(one_at_a_time);
        announce(1);
        send(request, 0, kRequest);
        return receive(0, kReply);
      });
      announce(0);
    }
    barrier();  // or an announcement for the next server could reach this one
  }

  std::vector<Message> exchange(std::vector<Message> to_each) const override {
    barrier();
    std::vector<int> sent, received(size);
    for (const Message& message : to_each) sent.push_back(length_of(message));
    MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<Message> from_each(size);
    std::vector<MPI_Request> requests;
    for (int other = 0; other < size; ++other) {
      from_each[other].bytes.resize(received[other]);
      if (received[other] > 0) {
        MPI_Irecv(from_each[other].bytes.data(), received[other], MPI_BYTE, other, kExchange, MPI_COMM_WORLD,
                  &requests.emplace_back());
      }
      if (sent[other] > 0) {
        MPI_Isend(to_each[other].bytes.data(), sent[other], MPI_BYTE, other, kExchange, MPI_COMM_WORLD,
                  &requests.emplace_back());
      }
    }
    MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return from_each;
  }

 private:
  void share_host() {
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &on_host.rank);
    MPI_Comm_size(host, &on_host.size);
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    std::vector<cpu_set_t> allowed(on_host.size);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, allowed.data(), sizeof own, MPI_BYTE, host);
    MPI_Comm_free(&host);
    if (!std::getenv("OMP_NUM_THREADS")) omp_set_num_threads(share_of_cores(allowed, on_host.rank));
  }

  void serve(const Request& respond) const {
    for (int working = size - 1; working > 0;) {
      MPI_Status status;
      wait_until([&] { return probe(MPI_ANY_SOURCE, kAnnouncement, status); });
      const int from = status.MPI_SOURCE;
      if (receive(from, kAnnouncement).take<int>()) {
        send(respond(receive(from, kRequest)), from, kReply);
      } else {
        --working;
      }
    }
  }

  // An exception on one rank would leave the others waiting for ever.
  void abort_on_failure(const std::function<void()>& work) const try {
    work();
  } catch (const std::exception& error) {
    abort(error.what());
  }

  [[noreturn]] void abort(const std::string& cause) const {
    first_cause_.lock();
    if (leads()) {
      report_(cause);
      std::cout.flush();
    } else {
      std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
      int length = 0;
      MPI_Get_processor_name(host.data(), &length);
      send(Message::of(text(cause, " (rank ", rank, " on ", host.data(), ")")), 0, kFailure);
      std::this_thread::sleep_for(10s);  // the leader ends the job, if it can
      std::fprintf(stderr, "%s\n", cause.c_str());
    }
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::_Exit(1);
  }

  const int host_threads_ = omp_get_max_threads();
  Report report_;
  mutable std::mutex first_cause_;
};

}  // namespace

std::unique_ptr<Team> Team::join() {
  const Launch launch = Launch::from_environment();
  if (launch.by_open_mpi) {
    undo_default_binding(launch);
    if (!std::getenv("OMP_NUM_THREADS")) omp_set_num_threads(omp_get_num_procs());
  }
  if (launch.copies == 1) return std::make_unique<Team>();
  if (!launch.by_open_mpi) launch.refuse(MpiTeam::kRemedy);
  return std::make_unique<MpiTeam>(launch);
}

}  // namespace nephos
