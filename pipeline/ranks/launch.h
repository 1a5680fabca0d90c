// What the environment tells of how this process was started, before MPI is.
#pragma once

#include <sched.h>

#include <span>
#include <string_view>
#include <vector>

namespace nephos {

struct Launch {
  int rank = 0, copies = 1;
  bool by_open_mpi = false;  // or by another launcher that speaks PMIx, as srun can
  bool on_one_host = false;  // where that is known

  // One copy, if NEPHOS_MPI is 0.
  static Launch from_environment();
  // Ends a process whose copies would all write the same files. Only the first prints the remedy.
  [[noreturn]] void refuse(std::string_view remedy) const;
};

// Among the ranks on one host.
struct Place {
  int rank = 0, size = 1;
};

// Whether a word of mpirun's command line, or a variable as NAME=VALUE, chooses the ranks' cores.
bool asks_for_placement(std::string_view word);
// Unless told otherwise, mpirun binds a rank to a single core: each of one or two in Open MPI 4, and every
// one in 5. This frees the process to use what mpirun itself may.
void undo_default_binding(const Launch& launch);

// How many cores fall to one of a host's ranks, at least one, if each core goes to a rank that may use it.
int share_of_cores(std::span<const cpu_set_t> allowed, size_t rank);
// Which of its GPUs, at least one.
std::vector<int> share_of_gpus(int devices, Place place);

}  // namespace nephos
