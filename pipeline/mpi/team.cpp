#include "pipeline/mpi/team.h"

#include <mpi.h>
#include <omp.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <climits>
#include <cstdio>
#include <iostream>
#include <mutex>
#include <thread>
#include <utility>

#include "core/text.h"

namespace nephos::team {
namespace {

using namespace std::chrono_literals;

enum Tag { kKnock, kBody, kReply, kFailure, kExchange };

struct Roster {
  int rank = 0, size = 1;
  Place on_host;
};

Roster roster;  // of the team at work, which alone() narrows
Roster world;
int host_threads = 1;
Report report;
std::jthread* failure_watch = nullptr;  // never destroyed, since an exit must not wait for it

// MPI's own waits spin, which would take a core from a thread that computes.
template <class Ready>
void doze_until(Ready ready) {
  for (auto nap = 10us; !ready(); nap = std::min(2 * nap, 1000us)) std::this_thread::sleep_for(nap);
}

void doze_until_done(MPI_Request& request) {
  doze_until([&] {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

bool has_arrived(int from, Tag tag, MPI_Status& status) {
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
  doze_until([&] { return has_arrived(from, tag, status); });
  int length = 0;
  MPI_Get_count(&status, MPI_BYTE, &length);
  Message message;
  message.bytes.resize(length);
  MPI_Recv(message.bytes.data(), length, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return message;
}

// Returns when the leader is listening, so that a large body moves while both sides drive it.
void knock(int has_question) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Issend(&has_question, 1, MPI_INT, 0, kKnock, MPI_COMM_WORLD, &request);
  doze_until_done(request);
}  // NOLINT(*MPI-Checker): it does not know MPI_Test

void meet() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  doze_until_done(request);
}

void serve(const Ask& answer) {
  for (int working = world.size - 1; working > 0;) {
    MPI_Status status;
    doze_until([&] { return has_arrived(MPI_ANY_SOURCE, kKnock, status); });
    const int from = status.MPI_SOURCE;
    receive(from, kKnock).take<int>() ? send(answer(receive(from, kBody)), from, kReply) : void(--working);
  }
}

// An exception on one rank would leave the others waiting for ever.
void or_abort(const std::function<void()>& work) try { work(); } catch (const std::exception& error) {
  abort(error.what());
}

[[noreturn]] void refuse(const Launch& launch) {
  if (launch.rank == 0) {
    std::cerr
        << "ERROR: " << launch.copies
        << " copies were started that cannot work together. Use the mpirun of the Open MPI that Nephos "
           "was built with, or srun --mpi=pmix; or set NEPHOS_MPI=0 if each has a command of its own.\n";
  } else {
    std::this_thread::sleep_for(1s);  // the launcher ends all copies when one fails
  }
  _exit(1);
}

void share_host() {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &world.on_host.rank);
  MPI_Comm_size(host, &world.on_host.size);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> allowed(world.on_host.size);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, allowed.data(), sizeof own, MPI_BYTE, host);
  MPI_Comm_free(&host);
  if (!std::getenv("OMP_NUM_THREADS")) omp_set_num_threads(share_of_cores(allowed, world.on_host.rank));
}

}  // namespace

void start() {
  const Launch launch = Launch::from_environment();
  if (!launch.by_open_mpi && launch.copies > 1) refuse(launch);
  if (!launch.by_open_mpi) return;
  undo_default_binding(launch);
  if (!std::getenv("OMP_NUM_THREADS")) omp_set_num_threads(omp_get_num_procs());
  host_threads = omp_get_max_threads();
  if (launch.copies == 1) return;

  setenv("OMPI_MCA_orte_execute_quiet", "1", 0);  // no banner under the cause of a failure
  if (launch.on_one_host) {                       // looking for networks takes half of the start-up
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self,vader", 0);
  }
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  if (world.size != launch.copies || threading < MPI_THREAD_MULTIPLE) refuse(launch);
  share_host();
  roster = world;
  if (leads()) return;
  std::cout.rdbuf(nullptr);
  std::cerr.rdbuf(nullptr);
}

void report_failures_to(Report to) {
  report = std::move(to);
  if (world.size == 1 || !leads()) return;
  failure_watch = new std::jthread([](const std::stop_token& stop) {
    for (MPI_Status status; !stop.stop_requested(); std::this_thread::sleep_for(10ms)) {
      if (!has_arrived(MPI_ANY_SOURCE, kFailure, status)) continue;
      abort(receive(status.MPI_SOURCE, kFailure).take<std::string>());
    }
  });
}

void abort(const std::string& cause) {
  static std::mutex first_cause;
  first_cause.lock();
  if (world.rank == 0) {
    report(cause);
    std::cout.flush();
  } else {
    std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
    int length = 0;
    MPI_Get_processor_name(host.data(), &length);
    send(Message::of(text(cause, " (rank ", world.rank, " on ", host.data(), ")")), 0, kFailure);
    std::this_thread::sleep_for(10s);  // the leader ends the job, if it can
    std::fprintf(stderr, "%s\n", cause.c_str());
  }
  MPI_Abort(MPI_COMM_WORLD, 1);
  _exit(1);
}

void finish() {
  if (world.size == 1) return;
  meet();
  delete std::exchange(failure_watch, nullptr);
  MPI_Finalize();
  if (!leads()) _exit(0);
  roster = world = {};
}

int size() { return roster.size; }
int rank() { return roster.rank; }
Place place_on_host() { return roster.on_host; }

void alone(const std::function<void()>& work) {
  if (size() == 1) return work();
  roster = {};
  or_abort(work);
  roster = world;
}

void leader_alone(const std::function<void()>& work) {
  if (size() == 1) return work();
  if (!leads()) return;
  const int own_threads = omp_get_max_threads();
  omp_set_num_threads(host_threads);
  alone(work);
  omp_set_num_threads(own_threads);
}

std::vector<Message> exchange(std::vector<Message> to_each) {
  if (size() == 1) return to_each;
  meet();
  std::vector<int> sent, received(size());
  for (const Message& message : to_each) sent.push_back(length_of(message));
  MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<Message> from_each(size());
  std::vector<MPI_Request> requests;
  for (int other = 0; other < size(); ++other) {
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

std::vector<Message> gather(Message own) {
  std::vector<Message> to_each(size());
  to_each.front() = std::move(own);
  std::vector<Message> from_each = exchange(std::move(to_each));
  if (!leads()) from_each.clear();
  return from_each;
}

Message broadcast(const Message& leaders) {
  return exchange(std::vector<Message>(size(), leads() ? leaders : Message())).front();
}

void require_same(std::string_view contents, std::string_view what) {
  if (size() == 1) return;
  const size_t digest = std::hash<std::string_view>()(contents);
  if (broadcast(Message::of(digest)).take<size_t>() != digest)
    fail("The ranks do not all have the same ", what);
}

void consult(const Ask& answer, const std::function<void(const Ask&)>& work) {
  if (size() == 1) return work(answer);
  if (leads()) {
    const std::jthread server([&] { or_abort([&] { serve(answer); }); });
    or_abort([&] { work(answer); });
  } else {
    std::mutex one_question;
    or_abort([&] {
      work([&](const Message& question) {
        const std::scoped_lock lock(one_question);
        knock(1);
        send(question, 0, kBody);
        return receive(0, kReply);
      });
    });
    knock(0);
  }
  meet();  // or a knock of the next consultation could reach this one's server
}

}  // namespace nephos::team
